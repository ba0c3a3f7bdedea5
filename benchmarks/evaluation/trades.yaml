# What the generator of suppliers knows of each country, in the notation of countries.yaml.
# A tax number is drawn in its layout until its module in python-stdnum finds it valid.
US:
  trades: Manufacturing/Mfg, Services/Svcs, Industrial Supply/Ind. Supply, Logistics, Engineering/Eng, Distribution/Distr., Packaging/Pkg, Electric/Elec, Technologies/Tech, Equipment Rental/Equip Rental, Tool & Die/Tool and Die, Foods, International Trading/Int'l Trading, Medical Products/Med Products
  arms: Holdings/Hldgs, Leasing, Properties, Financial/Finl, West, II
  tax: ["##-#######", us.ein]
  domain: com
GB:
  trades: Engineering/Eng., Services/Serv., Building Supplies/Bldg Supplies, Haulage, Consulting, Packaging, Electrical Contractors/Elec Contractors, Plant Hire, Print & Design/Print and Design, Manufacturing/Manuf., Catering, International/Intl
  arms: Holdings, Properties, Scotland, Finance, Group
  tax: ["GB#########", vatin]
  domain: co.uk
AU:
  trades: Mining Services/Mining Svcs, Transport/Tpt, Constructions/Const., Engineering/Eng, Wholesale/Wsale, Plumbing, Industries/Ind., Freight, Nominees, Agriculture/Agri
  arms: Holdings, Investments, Queensland, Leasing
  tax: ["## ### ### ###", au.abn]
  domain: com.au
DE:
  trades: Maschinenbau/Masch.-Bau, Logistik, Elektrotechnik/Elektrotech., Bau, Handel, Metallverarbeitung/Metallverarb., Verpackungen/Verp., Spedition/Sped., Kunststofftechnik, Bürobedarf=Buerobedarf, Werkzeuge & Formen/Werkzeuge u. Formen, Dienstleistungen/Dienstl.
  arms: Holding, Verwaltungs/Verw., Immobilien, Service, Süd=Sued, Vertriebs
  tax: ["DE#########", vatin]
  domain: de
  bank: "##################"
FR:
  layout: "{trade} {brand}"
  trades: Transports/Transp., Établissements/Ets, Constructions/Constr., Imprimerie/Impr., Laboratoires/Labo, Ateliers, Emballages, Menuiserie, Comptoir Électrique/Comptoir Élec, Éditions
  arms: Holding, Immobilier, Services, Sud, Finance
  tax: ["### ### ###", fr.siren]
  domain: fr
  bank: "#######################"
ES:
  layout: "{trade} {brand}"
  trades: Construcciones/Constr., Transportes/Ttes., Distribuciones/Distrib., Talleres, Suministros/Sum., Industrias/Ind., Comercial/Cial., Envases, Hermanos/Hnos., Gráficas
  arms: Inversiones, Servicios, Levante, Patrimonio
  tax: ["ESB########", vatin]
  domain: es
  bank: "####################"
IT:
  layout: "{trade} {brand}"
  trades: Officine Meccaniche/Off. Mecc., Fratelli/F.lli, Costruzioni/Costr., Autotrasporti, Imballaggi, Tessitura, Fonderie, Impianti, Industrie Chimiche/Ind. Chimiche, Arredamenti
  arms: Holding, Immobiliare, Servizi, Sud
  tax: ["IT#######0###", vatin]
  domain: it
  bank: "@######################"
NL:
  trades: Transport, Bouw, Techniek/Techn., Groothandel, Installatietechniek/Inst. Techniek, Verpakkingen, Machinefabriek/Mach.fabr., Advies, Kwekerij, Logistiek
  arms: Holding, Beheer, Vastgoed, International/Int.
  tax: ["NL#########B01", vatin]
  domain: nl
  bank: "INGB##########"
PL:
  trades: Transport, Budownictwo/Bud., Meble, Logistyka, Opakowania, Przedsiębiorstwo Handlowe/Przeds. Handl., Elektronika, Stal, Zakłady Mechaniczne/Zakł. Mech., Serwis
  arms: Holding, Inwestycje, Nieruchomości, Południe
  tax: ["PL##########", vatin]
  domain: pl
  bank: "########################"
"NO":
  trades: Shipping, Bygg, Elektro, Transport, Sjømat=Sjoemat, Mekaniske Verksted/Mek. Verksted, Entreprenør/Entr., Offshore, Trelast, Maskin
  arms: Holding, Eiendom, Invest, Nord
  tax: ["NO9########MVA", no.mva]
  domain: "no"
  bank: "###########"
RU:
  layout: "{brand} {trade}"
  form_first: true
  trades: Строй=Stroy, Торг=Torg, Логистика=Logistika, Металл=Metall, Сервис=Service, Энерго=Energo, Химпром=Khimprom, Транс=Trans, Агро=Agro, Инжиниринг=Engineering
  arms: Холдинг=Holding, Инвест=Invest, Урал=Ural, Плюс=Plus
  tax: ["77########", ru.inn]
  domain: ru
GR:
  trades: Μεταφορική=Metaforiki, Τεχνική=Techniki, Εμπορική=Emporiki, Τρόφιμα=Trofima, Ναυτιλιακή=Naftiliaki, Πλαστικά=Plastika, Κατασκευαστική=Kataskevastiki, Μάρμαρα=Marmara
  arms: Συμμετοχών=Symmetochon, Ακίνητα=Akinita, Κρήτης=Kritis
  tax: ["EL#########", vatin]
  domain: gr
  bank: "#######################"
CN:
  layout: "{town}{brand}{trade}={town} {brand} {trade}"
  syllables: 华=hua, 新=xin, 天=tian, 宏=hong, 达=da, 瑞=rui, 金=jin, 海=hai, 恒=heng, 通=tong, 盛=sheng, 龙=long, 泰=tai, 康=kang, 丰=feng, 博=bo, 安=an, 永=yong, 联=lian, 创=chuang
  trades: 科技=Technology/科技=Tech, 贸易=Trading, 电子=Electronics, 机械=Machinery, 物流=Logistics, 化工=Chemical, 纺织=Textile, 进出口=Import & Export/进出口=Imp & Exp, 电器=Electric, 包装=Packaging
  arms: 控股=Holding, 投资=Investment, 销售=Sales
  tax: ["91310000########@#", cn.uscc]
  domain: cn
