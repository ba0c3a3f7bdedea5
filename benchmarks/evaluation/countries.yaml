# What the generators know of each country. In a list, `a/b` gives two ways to write one thing: for
# a given name its short form, and for a street its abbreviation. `Иван=Ivan` gives the Latin
# spelling that people use, which is not always the one that a transliteration gives.
# Rarer surnames are a stem and an ending. In a layout, # is a digit and @ a letter.
# A town has its postal code's layout and its area code.
US:
  names: [United States, USA, US]
  calling_code: 1
  trunk_prefix: ""
  mobile: "{area} 7## ####"
  landline: "{area} 2## ####"
  date: "%m/%d/%Y"
  address: "{number} {street}"
  men: James/Jim, Robert/Bob, John/Jack, Michael/Mike, David/Dave, William/Bill, Richard/Rick, Joseph/Joe, Thomas/Tom, Christopher/Chris, Daniel/Dan, Matthew/Matt, Anthony/Tony, Mark, Steven/Steve, Andrew/Andy, Kevin, Brian, Jose, Tyler, DeShawn, Ethan, Raj, Logan
  women: Mary, Patricia/Pat, Jennifer/Jen, Linda, Elizabeth/Liz, Barbara/Barb, Susan/Sue, Jessica/Jess, Sarah, Karen, Nancy, Margaret/Peggy, Ashley, Kimberly/Kim, Emily, Michelle, Amanda/Mandy, Melissa, Deborah/Debbie, Rebecca/Becky, Keisha, Maria, Priya, Madison
  surnames: Smith, Johnson, Williams, Brown, Jones, Garcia, Miller, Davis, Rodriguez, Martinez, Wilson, Anderson, Taylor, Moore, Jackson, Lee, Nguyen, O'Connor, Patel, Kim, McDonald, Reyes, D'Angelo, Blank
  stems: Ander, Black, Brad, Carl, Craw, Fair, Gold, Hart, Kings, Lang, Mans, North, Red, Stan, Thorn, Whit, Wood, Hol
  endings: son, ford, man, ley, well, field, ton, berg, wood, ridge
  streets: Main, Oak, Maple, Washington, Lake, Hill, Park, Cedar, W St Clair, Dr Martin Luther King, N Lincoln, Sunset, Jefferson, Highland, E 42nd, Mill
  street_kinds: "{} Street/{} St, {} Avenue/{} Ave, {} Drive/{} Dr., {} Road/{} Rd, {} Boulevard/{} Blvd"
  towns: "New York:100##:212, Chicago:606##:312, Houston:770##:713, Boston:021##:617, Seattle:981##:206, Denver:802##:303, St. Louis:631##:314, Atlanta:303##:404"
  mail: gmail.com, yahoo.com, outlook.com, aol.com
  legal_forms: Inc./Incorporated, LLC/L.L.C., Corp./Corporation
GB:
  names: [United Kingdom, UK, GB, Great Britain]
  calling_code: 44
  mobile: "77## ######"
  landline: "{area} 4## ####"
  date: "%d/%m/%Y"
  address: "{number} {street}"
  men: David/Dave, John, Paul, Andrew/Andy, Peter/Pete, Stephen/Steve, Oliver/Ollie, Harry, George, Ian, Simon, Edward/Ted, Nigel, Gareth, Callum, Mohammed, Benjamin/Ben, Alistair, Rhys, Graham
  women: Susan/Sue, Sarah, Margaret/Maggie, Emma, Claire, Helen, Victoria/Vicky, Charlotte, Olivia, Fiona, Gemma, Catherine/Cathy, Siobhan, Amelia, Joanne/Jo, Nicola, Aisha, Eleanor/Ellie, Philippa, Zoe
  surnames: Smith, Jones, Taylor, Brown, Williams, Evans, Davies, Thomas, Roberts, Walker, Wright, Hughes, Khan, O'Dowd, MacLeod, Singh, Lloyd-Jones, Campbell, Murphy, Clarke
  stems: Ash, Brad, Brook, Crom, Dun, Fen, Grim, Hather, Kirk, Lind, Mar, Pem, Rad, Shel, Thack, Wad, Wins
  endings: by, worth, bury, shaw, ham, wick, cott, combe, low, stone
  streets: High, Station, Church, Victoria, Green, Manor, Queens, St John's, Mill, London, Albert, Orchard, Windsor, Grange
  street_kinds: "{} Street/{} St, {} Road/{} Rd, {} Lane/{} Ln, {} Close/{} Cl, {} Crescent/{} Cres"
  towns: "Manchester:M1# #@@:161, Birmingham:B2# #@@:121, Leeds:LS# #@@:113, Glasgow:G4# #@@:141, Bristol:BS# #@@:117, Edinburgh:EH# #@@:131"
  mail: gmail.com, hotmail.co.uk, btinternet.com, outlook.com
  legal_forms: Ltd/Limited, PLC/plc, LLP/L.L.P.
DE:
  names: [Germany, Deutschland, DE, DEU]
  calling_code: 49
  mobile: "171 #######"
  landline: "{area} 3######"
  date: "%d.%m.%Y"
  address: "{street} {number}"
  men: Michael, Thomas, Andreas, Stefan, Jürgen=Juergen, Wolfgang, Klaus, Christian, Matthias, Jörg=Joerg, Uwe, Lukas, Maximilian/Max, Hans-Peter, Sebastian/Basti, Florian, Günter=Guenter, Tobias, Jan, Mehmet
  women: Sabine, Petra, Monika, Susanne/Susi, Andrea, Ursula/Uschi, Julia, Katharina/Kathi, Stefanie/Steffi, Anna, Birgit, Claudia, Heike, Lena, Bärbel=Baerbel, Gabriele/Gabi, Nicole, Franziska, Anja, Ayşe
  surnames: Müller=Mueller, Schmidt, Schneider, Fischer, Weber, Meyer, Wagner, Becker, Schulz, Hoffmann, Schäfer=Schaefer, Koch, Schröder=Schroeder, Weiß=Weiss, Krüger=Krueger, Köhler=Koehler, Yılmaz, von Arnim, König=Koenig, Braun
  stems: Alt, Berg, Eichen, Falken, Grün=Gruen, Hage, Hof, Kirch, Linden, Neu, Ober, Rosen, Schön=Schoen, Stein, Wald, Winkel
  endings: mann, bauer, huber, meier, berger, hardt, bach, feld, hofer, brink
  streets: Haupt, Schul, Garten, Bahnhof, Dorf, Berg, Linden, Goethe, Schiller, Mühlen=Muehlen, Kirch, Wald, Friedrich-Ebert-, Mozart
  street_kinds: "{}straße/{}str., {}straße/{}strasse, {}weg, {}platz/{}pl., {}allee"
  towns: "Berlin:10###:30, Hamburg:22###:40, München=Munich:80###:89, Köln=Cologne:50###:221, Frankfurt am Main:60###:69, Dresden:01###:351, Düsseldorf=Duesseldorf:40###:211"
  mail: gmx.de, web.de, gmail.com, t-online.de
  legal_forms: GmbH/G.m.b.H., AG/Aktiengesellschaft, GmbH & Co. KG/GmbH & Co KG
FR:
  names: [France, FR, FRA]
  calling_code: 33
  mobile: "6 ## ## ## ##"
  landline: "{area} 4# ## ## ##"
  date: "%d/%m/%Y"
  address: "{number} {street}"
  men: Jean, Philippe, Michel, Nicolas, Pierre, François, Stéphane, Julien, Jean-Pierre, Jean-Luc, Sébastien, Laurent, Frédéric/Fred, Thierry, Antoine, Hugo, Karim, Benoît, Loïc, Olivier
  women: Marie, Nathalie, Isabelle, Sylvie, Catherine, Françoise, Céline, Sophie, Hélène, Camille, Aurélie, Marie-Claire, Chloé, Léa, Valérie, Émilie, Sandrine, Manon, Inès, Anne-Sophie
  surnames: Martin, Bernard, Dubois, Thomas, Robert, Petit, Durand, Leroy, Moreau, Lefèvre, Roux, Fournier, Girard, Le Gall, Bonnet, Mercier, N'Diaye, Benali, d'Aubigné, Faure
  stems: Beau, Bois, Char, Cour, Dela, Font, Gau, Lam, Mar, Mont, Pel, Ri, Roche, Vau, Ver
  endings: mont, bert, din, chet, lieu, nier, teau, lard, gnon, ville
  streets: de la République, Victor Hugo, de la Gare, Pasteur, Jean Jaurès, du Général de Gaulle, des Écoles, de l'Église, Saint-Martin, des Lilas, Gambetta, du Moulin
  street_kinds: "rue {}/r. {}, avenue {}/av. {}, boulevard {}/bd {}, place {}/pl. {}, impasse {}/imp. {}"
  towns: "Paris:7501#:1, Lyon:6900#:4, Marseille:1300#:4, Toulouse:31#00:5, Nantes:44#00:2, Saint-Étienne:42#00:4, Nice:06#00:4"
  mail: orange.fr, gmail.com, free.fr, laposte.net
  legal_forms: SARL/S.A.R.L., SAS/S.A.S., SA/Société Anonyme
ES:
  names: [Spain, España, ES, ESP]
  calling_code: 34
  trunk_prefix: ""
  mobile: "6## ### ###"
  landline: "{area} 3## ## ##"
  date: "%d/%m/%Y"
  address: "{street}, {number}"
  two_surnames: true
  men: Antonio/Toni, José/Pepe, Manuel/Manolo, Francisco/Paco, David, Juan, Javier/Javi, José Luis, Carlos, Jesús, Alejandro/Álex, Miguel Ángel, Rafael/Rafa, Pablo, Sergio, Ignacio/Nacho, Jordi, Íñigo
  women: María, Carmen, Ana, María José, Isabel, Laura, Dolores/Lola, Pilar, Cristina, Marta, Lucía, Elena, Concepción/Concha, Rocío, Montserrat/Montse, Nuria, Paula, Begoña
  surnames: García, Rodríguez, González, Fernández, López, Martínez, Sánchez, Pérez, Gómez, Martín, Jiménez, Ruiz, Hernández, Díaz, Moreno, Muñoz, Álvarez, Romero, Navarro, de la Fuente
  stems: Al, Bar, Cal, Car, Esco, Gal, Mal, Mon, Pa, Quin, Sal, Val, Villa, Za
  endings: dero, nado, tana, rrero, mora, verde, bedo, cedo, llán, rejo
  streets: Mayor, de Alcalá, Real, de la Constitución, San Juan, Cervantes, del Sol, de Goya, Colón, de la Paz, Ramón y Cajal, del Carmen
  street_kinds: "Calle {}/C. {}, Avenida {}/Avda. {}, Plaza {}/Pza. {}, Paseo {}"
  towns: "Madrid:280##:91, Barcelona:080##:93, Valencia:460##:96, Sevilla=Seville:410##:95, Málaga:290##:95, Bilbao:480##:94"
  mail: gmail.com, hotmail.es, yahoo.es, telefonica.net
  legal_forms: S.L./Sociedad Limitada, S.A./SA
IT:
  names: [Italy, Italia, IT, ITA]
  calling_code: 39
  trunk_prefix: ""
  mobile: "34# ### ####"
  landline: "{area} 6### ###"
  date: "%d/%m/%Y"
  address: "{street} {number}"
  men: Giuseppe/Beppe, Giovanni/Gianni, Antonio, Mario, Luigi/Gigi, Francesco, Marco, Andrea, Alessandro/Sandro, Luca, Paolo, Stefano, Matteo, Niccolò, Salvatore, Roberto, Davide, Gian Luca
  women: Maria, Anna, Giuseppina, Rosa, Francesca, Giulia, Chiara, Paola, Laura, Elena, Sara, Valentina, Alessandra, Federica, Silvia, Martina, Giovanna, Maria Grazia
  surnames: Rossi, Russo, Ferrari, Esposito, Bianchi, Romano, Colombo, Ricci, Marino, Greco, Bruno, Gallo, Conti, De Luca, D'Amico, Costa, Giordano, Mancini, Dell'Acqua, Lombardi
  stems: Bell, Bert, Cap, Carl, Fabr, Gatt, Mart, Mor, Pag, Pell, Ross, Sant, Tos, Vit, Zan
  endings: ini, etti, one, elli, ucci, otti, ano, esi, oli, azzi
  streets: Roma, Garibaldi, Marconi, Mazzini, Dante, Cavour, Verdi, XX Settembre, San Francesco, della Libertà, Matteotti, Vittorio Emanuele
  street_kinds: "Via {}/V. {}, Viale {}/V.le {}, Piazza {}/P.za {}, Corso {}/C.so {}"
  towns: "Roma=Rome:001##:06, Milano=Milan:201##:02, Napoli=Naples:801##:081, Torino=Turin:101##:011, Bologna:401##:051, Firenze=Florence:501##:055"
  mail: gmail.com, libero.it, virgilio.it, hotmail.it
  legal_forms: S.r.l./SRL, S.p.A./Società per Azioni
NL:
  names: [Netherlands, Nederland, NL, The Netherlands]
  calling_code: 31
  mobile: "6 2#######"
  landline: "{area} 5## ####"
  date: "%d-%m-%Y"
  address: "{street} {number}"
  men: Jan, Johannes/Hans, Pieter/Piet, Willem/Wim, Hendrik/Henk, Cornelis/Kees, Jeroen, Bas, Daan, Sander, Thijs, Maarten, Ruud, Joost, Bram, Gerrit
  women: Maria, Anna, Johanna, Sanne, Marieke, Anouk, Femke, Els, Ingrid, Lotte, Saskia, Esther, Willemijn, Fleur, Annemiek, Noor
  surnames: de Jong, Jansen, de Vries, van den Berg, van Dijk, Bakker, Visser, Smit, Meijer, de Boer, Mulder, de Groot, Bos, van der Meer, Hendriks, van Leeuwen, Dekker, Brouwer
  stems: Aal, Boer, Dijk, Groen, Hoek, Kamp, Lange, Molen, Oost, Riet, Schoon, Veen, Water, Zand
  endings: stra, ma, huis, veld, man, hof, kamp, ink, broek, dam
  streets: Kerk, School, Molen, Dorps, Juliana, Wilhelmina, Stations, Beatrix, Nieuw, Eiken, Prinsen, Sport
  street_kinds: "{}straat/{}str., {}weg, {}laan/{}ln, {}gracht"
  towns: "Amsterdam:10## @@:20, Rotterdam:30## @@:10, Den Haag=The Hague:25## @@:70, Utrecht:35## @@:30, Eindhoven:56## @@:40"
  mail: gmail.com, ziggo.nl, hotmail.com, kpnmail.nl
  legal_forms: B.V./BV, N.V./Naamloze Vennootschap
PL:
  names: [Poland, Polska, PL, POL]
  calling_code: 48
  trunk_prefix: ""
  mobile: "60# ### ###"
  landline: "{area} 6## ## ##"
  date: "%d.%m.%Y"
  address: "{street} {number}"
  feminine: {ski: ska, cki: cka}
  men: Piotr, Krzysztof, Andrzej, Tomasz/Tomek, Paweł, Jan, Michał, Marcin, Jakub/Kuba, Łukasz, Grzegorz, Stanisław, Wojciech/Wojtek, Mateusz, Marek, Adam
  women: Anna/Ania, Maria, Katarzyna/Kasia, Małgorzata/Gosia, Agnieszka, Barbara/Basia, Ewa, Magdalena/Magda, Elżbieta, Joanna, Zofia, Monika, Aleksandra/Ola, Dorota, Natalia, Beata
  surnames: Nowak, Kowalski, Wiśniewski, Wójcik, Kowalczyk, Kamiński, Lewandowski, Zieliński, Szymański, Woźniak, Dąbrowski, Kozłowski, Mazur, Krawczyk, Król, Sawicki
  stems: Bor, Czar, Grab, Jabł, Kal, Lis, Mal, Olsz, Piotr, Rut, Sad, Sok, Wit, Żuk
  endings: owski, ewski, iński, owicz, czak, ecki, ak, niak
  streets: Polna, Leśna, Słoneczna, Krótka, Szkolna, Ogrodowa, Lipowa, Mickiewicza, Kościuszki, Długa, Jana Pawła II, Marszałkowska
  street_kinds: "ul. {}/{}, ulica {}/ul. {}, aleja {}/al. {}"
  towns: "Warszawa=Warsaw:00-###:22, Kraków:30-###:12, Łódź:90-###:42, Wrocław:50-###:71, Poznań:60-###:61, Gdańsk:80-###:58"
  mail: wp.pl, gmail.com, onet.pl, interia.pl
  legal_forms: sp. z o.o./Spółka z ograniczoną odpowiedzialnością, S.A./Spółka Akcyjna
"NO":
  names: [Norway, Norge, "NO", NOR]
  calling_code: 47
  trunk_prefix: ""
  mobile: "9## ## ###"
  landline: "{area} ## ## ##"
  date: "%d.%m.%Y"
  address: "{street} {number}"
  men: Jan, Per, Bjørn=Bjoern, Ole, Lars, Kjell, Knut, Svein, Håkon=Haakon, Geir, Morten, Øystein=Oeystein, Anders, Terje, Magnus, Eirik
  women: Anne, Inger, Kari, Marit, Ingrid, Liv, Eva, Berit, Astrid, Bjørg=Bjoerg, Hilde, Solveig, Åse=Aase, Silje, Nora, Tone
  surnames: Hansen, Johansen, Olsen, Larsen, Andersen, Pedersen, Nilsen, Kristiansen, Jensen, Karlsen, Sørensen=Soerensen, Berg, Haugen, Jørgensen=Joergensen, Ødegård=Oedegaard, Sæther=Saether
  stems: Aas, Bjørk=Bjoerk, Eike, Fjell, Gran, Hol, Lang, Myr, Nord, Sol, Stor, Tor, Vik
  endings: land, stad, heim, rud, vik, nes, bakken, dal
  streets: Stor, Kirke, Skole, Strand, Park, Bjørke=Bjoerke, Industri, Fjord, Kongens , Havne
  street_kinds: "{}gata/{}gt., {}veien/{}vn."
  towns: "Oslo:0###:22, Bergen:50##:55, Trondheim:70##:73, Stavanger:40##:51, Tromsø=Tromsoe:90##:77"
  mail: gmail.com, online.no, hotmail.com
  legal_forms: AS/A.S., ASA/Allmennaksjeselskap
AU:
  names: [Australia, AU, AUS]
  calling_code: 61
  mobile: "41# ### ###"
  landline: "{area} 9### ####"
  date: "%d/%m/%Y"
  address: "{number} {street}"
  men: Jack, Lachlan, William/Will, Peter/Pete, Matthew/Matt, Shane, Craig, Bradley/Brad, Joshua/Josh, Cooper, Nicholas/Nick, Wayne, Hamish, Minh, Samuel/Sam, Darren
  women: Charlotte, Kylie, Michelle, Jessica/Jess, Narelle, Chloe, Matilda/Tilly, Rebecca/Bec, Leanne, Isla, Samantha/Sam, Tahlia, Bronwyn, Mei, Georgia, Kerry
  surnames: Smith, Jones, Williams, Brown, Wilson, Taylor, Nguyen, Johnson, White, Kelly, Ryan, O'Brien, Papadopoulos, Tran, McKenzie, Chen
  stems: Ban, Cal, Dal, Fitz, Gil, Har, Kil, Lock, Mac, Pen, Ruther, Suther, Tre
  endings: ford, land, more, roy, patrick, gan, hart, croft, vale
  streets: George, William, Church, Elizabeth, Victoria, Wattle, Banksia, Beach, Macquarie, Flinders, Railway, Boundary
  street_kinds: "{} Street/{} St, {} Road/{} Rd, {} Parade/{} Pde, {} Terrace/{} Tce"
  towns: "Sydney:20##:2, Melbourne:30##:3, Brisbane:40##:7, Perth:60##:8, Adelaide:50##:8"
  mail: gmail.com, bigpond.com, outlook.com
  legal_forms: Pty Ltd/Proprietary Limited, Ltd/Limited
RU:
  names: [Russia, Россия, RU, Russian Federation]
  calling_code: 7
  trunk_prefix: "8 "
  mobile: "91# ###-##-##"
  landline: "{area} 2##-##-##"
  date: "%d.%m.%Y"
  address: "{street}, {number}"
  feminine: {ов: ова, ев: ева, ёв: ёва, ин: ина, ский: ская, ov: ova, ev: eva, in: ina, sky: skaya}
  men: Александр=Alexander, Сергей=Sergey, Дмитрий=Dmitry, Андрей=Andrei, Алексей=Alexey, Максим=Maxim, Евгений=Evgeny, Владимир=Vladimir, Иван=Ivan, Михаил=Mikhail, Юрий=Yuri, Николай=Nikolai, Игорь=Igor, Артём=Artyom, Павел=Pavel, Пётр=Pyotr
  women: Елена=Elena, Ольга=Olga, Наталья=Natalia, Татьяна=Tatiana, Анна=Anna, Ирина=Irina, Мария=Maria, Юлия=Yulia, Светлана=Svetlana, Екатерина=Ekaterina, Анастасия=Anastasia, Ксения=Ksenia, Дарья=Daria, Людмила=Lyudmila, Марина=Marina, Надежда=Nadezhda
  surnames: Иванов=Ivanov, Смирнов=Smirnov, Кузнецов=Kuznetsov, Попов=Popov, Васильев=Vasiliev, Петров=Petrov, Соколов=Sokolov, Михайлов=Mikhailov, Фёдоров=Fedorov, Морозов=Morozov, Волков=Volkov, Алексеев=Alexeev, Лебедев=Lebedev, Щербаков=Shcherbakov, Ильин=Ilyin, Зайцев=Zaitsev
  stems: Бел=Bel, Гром=Grom, Дуб=Dub, Жар=Zhar, Карп=Karp, Лап=Lap, Мир=Mir, Рыб=Ryb, Сух=Sukh, Тих=Tikh, Черн=Chern, Шат=Shat
  endings: ов=ov, ин=in, аков=akov, кин=kin, овский=ovsky, анов=anov, енко=enko, ышев=yshev
  streets: Ленина=Lenina, Советская=Sovetskaya, Мира=Mira, Гагарина=Gagarina, Пушкина=Pushkina, Садовая=Sadovaya, Лесная=Lesnaya, Победы=Pobedy, Кирова=Kirova, Чехова=Chekhova
  street_kinds: "улица {}=ulitsa {}/ул. {}=ul. {}, проспект {}=prospekt {}/пр. {}=pr. {}"
  towns: "Москва=Moscow:12####:495, Санкт-Петербург=St Petersburg:19####:812, Новосибирск=Novosibirsk:630###:383, Екатеринбург=Yekaterinburg:620###:343, Казань=Kazan:420###:843"
  mail: mail.ru, yandex.ru, gmail.com
  legal_forms: ООО=OOO, АО=AO
GR:
  names: [Greece, Ελλάδα, GR, GRC]
  calling_code: 30
  trunk_prefix: ""
  mobile: "69# ### ####"
  landline: "{area} ### ####"
  date: "%d/%m/%Y"
  address: "{street} {number}"
  feminine: {ος: ου, ης: η, ας: α, os: ou, is: i, as: a}
  men: Γεώργιος=Georgios, Ιωάννης=Ioannis, Κωνσταντίνος=Konstantinos, Δημήτρης=Dimitris, Νικόλαος=Nikolaos, Παναγιώτης=Panagiotis, Βασίλης=Vassilis, Χρήστος=Christos, Αθανάσιος=Athanasios, Μιχάλης=Michalis, Ευάγγελος=Evangelos, Σπύρος=Spyros
  women: Μαρία=Maria, Ελένη=Eleni, Αικατερίνη=Aikaterini, Βασιλική=Vasiliki, Σοφία=Sophia, Αγγελική=Angeliki, Γεωργία=Georgia, Δήμητρα=Dimitra, Ειρήνη=Irini, Χριστίνα=Christina, Ευαγγελία=Evangelia, Άννα=Anna
  surnames: Παπαδόπουλος=Papadopoulos, Παππάς=Pappas, Οικονόμου=Oikonomou, Γεωργίου=Georgiou, Βλάχος=Vlachos, Νικολάου=Nikolaou, Μακρής=Makris, Καραγιάννης=Karagiannis, Αντωνίου=Antoniou, Χατζής=Hatzis
  stems: Αλεξ=Alex, Βασιλ=Vasil, Δημ=Dim, Θεοδωρ=Theodor, Κωστ=Kost, Λαμπρ=Lambr, Μαρκ=Mark, Πετρ=Petr, Σταυρ=Stavr, Φωτ=Fot
  endings: όπουλος=opoulos, άκης=akis, ίδης=idis, άτος=atos, έλης=elis, ούδης=oudis
  streets: Ερμού=Ermou, Αθηνάς=Athinas, Σταδίου=Stadiou, Βενιζέλου=Venizelou, Πατησίων=Patision, Σόλωνος=Solonos, Ομήρου=Omirou, Κύπρου=Kyprou, Εγνατίας=Egnatias, Τσιμισκή=Tsimiski
  street_kinds: "{}, Λεωφόρος {}=Leoforos {}/Λεωφ. {}=Leof. {}"
  towns: "Αθήνα=Athens:10# ##:210, Θεσσαλονίκη=Thessaloniki:54# ##:231, Πάτρα=Patras:26# ##:261, Ηράκλειο=Heraklion:71# ##:281"
  mail: gmail.com, yahoo.gr, otenet.gr
  legal_forms: Α.Ε.=S.A., Ε.Π.Ε.=EPE
CN:
  names: [China, 中国, CN, CHN]
  calling_code: 86
  trunk_prefix: ""
  mobile: "13# #### ####"
  landline: "{area} 6### ####"
  date: "%Y年%m月%d日"
  address: "{street}{number}号=No. {number} {street}"
  surname_first: true
  men: 伟=Wei, 强=Qiang, 磊=Lei, 军=Jun, 勇=Yong, 杰=Jie, 涛=Tao, 建国=Jianguo, 志强=Zhiqiang, 浩然=Haoran, 俊杰=Junjie, 小明=Xiaoming, 文博=Wenbo, 宇轩=Yuxuan, 国华=Guohua, 海峰=Haifeng, 建华=Jianhua, 子豪=Zihao, 晓东=Xiaodong, 永康=Yongkang, 家辉=Jiahui, 振宇=Zhenyu, 德明=Deming, 威=Wei
  women: 芳=Fang, 娜=Na, 敏=Min, 静=Jing, 丽=Li, 艳=Yan, 秀英=Xiuying, 桂兰=Guilan, 雨桐=Yutong, 欣怡=Xinyi, 婷婷=Tingting, 晓燕=Xiaoyan, 美玲=Meiling, 丽华=Lihua, 雪梅=Xuemei, 佳慧=Jiahui, 诗涵=Shihan, 玉珍=Yuzhen, 海燕=Haiyan, 梦琪=Mengqi, 淑芬=Shufen, 春梅=Chunmei, 思雨=Siyu, 薇=Wei
  surnames: 王=Wang, 李=Li, 张=Zhang, 刘=Liu, 陈=Chen, 杨=Yang, 黄=Huang, 赵=Zhao, 吴=Wu, 周=Zhou, 徐=Xu, 孙=Sun, 马=Ma, 朱=Zhu, 胡=Hu, 郭=Guo, 何=He, 林=Lin, 高=Gao, 罗=Luo, 郑=Zheng, 梁=Liang, 谢=Xie, 宋=Song, 唐=Tang, 许=Xu, 韩=Han, 冯=Feng, 邓=Deng, 曾=Zeng, 汪=Wang, 欧阳=Ouyang
  streets: 人民=Renmin, 中山=Zhongshan, 解放=Jiefang, 建设=Jianshe, 南京=Nanjing, 和平=Heping, 文化=Wenhua, 新华=Xinhua, 淮海=Huaihai, 长安=Chang'an
  street_kinds: "{}路={} Road/{}路={} Rd, {}街={} Street/{}街={} Jie"
  towns: "北京=Beijing:100###:10, 上海=Shanghai:200###:21, 广州=Guangzhou:510###:20, 成都=Chengdu:610###:28, 武汉=Wuhan:430###:27"
  mail: qq.com, 163.com, sina.com
  legal_forms: "有限公司=Co. Ltd., 股份有限公司=Corp. Ltd."
EG:
  names: [Egypt, مصر, EG, EGY]
  calling_code: 20
  mobile: "10# ### ####"
  landline: "{area} 2### ####"
  date: "%d/%m/%Y"
  address: "{number} {street}"
  men: محمد=Mohamed, أحمد=Ahmed, محمود=Mahmoud, مصطفى=Mostafa, علي=Ali, خالد=Khaled, عمر=Omar, يوسف=Youssef, إبراهيم=Ibrahim, طارق=Tarek, كريم=Karim, هشام=Hesham, عبد الله=Abdullah, شريف=Sherif, وليد=Walid, ياسر=Yasser
  women: فاطمة=Fatma, مريم=Mariam, سارة=Sara, نور=Nour, آية=Aya, منى=Mona, هبة=Heba, ياسمين=Yasmin, دينا=Dina, رانيا=Rania, سلمى=Salma, ليلى=Laila, إيمان=Eman, زينب=Zeinab, هدى=Hoda, أميرة=Amira
  surnames: حسن=Hassan, السيد=El Sayed, حسين=Hussein, عبد الرحمن=Abdel Rahman, سليمان=Soliman, منصور=Mansour, المصري=El-Masry, فاروق=Farouk, صالح=Saleh, عثمان=Osman, رمضان=Ramadan, شاهين=Shahin, النجار=El Naggar, زكي=Zaki, فهمي=Fahmy, بدوي=Badawi, خليل=Khalil, نصار=Nassar, الشافعي=El Shafei, حمدي=Hamdy, درويش=Darwish, سلامة=Salama, غانم=Ghanem, يونس=Younes
  streets: التحرير=Tahrir, النيل=El Nil, الهرم=El Haram, رمسيس=Ramses, الجمهورية=El Gomhoria, طلعت حرب=Talaat Harb, بورسعيد=Port Said, الجيش=El Geish, النصر=El Nasr
  street_kinds: "شارع {}={} Street/ش {}={} St"
  towns: "القاهرة=Cairo:11###:2, الجيزة=Giza:12###:2, الإسكندرية=Alexandria:21###:3"
  mail: gmail.com, yahoo.com, hotmail.com
  legal_forms: ش.م.م=S.A.E., ذ.م.م=LLC
