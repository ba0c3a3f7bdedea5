"""A short list of suppliers: one company with its sisters and a branch, and some strangers."""

HEADER = ("id", "supplier", "vat", "street", "city", "phone", "website")
_ARDEN = ("Hafenstraße 12", "Hamburg", "+49 40 3012345", "www.arden.example")
_UPS = ("55 Glenlake Parkway", "Atlanta", "+1 404 828 6000", None)
ROWS = [
    ("arden", "Arden Logistik GmbH", "DE136695976", *_ARDEN),
    ("arden-again", "ARDEN LOGISTIK G.m.b.H.", "136 695 976", "Hafenstr. 12", *_ARDEN[1:]),
    ("arden-branch", "Arden Logistik GmbH", "DE136695976", "Ringweg 80", "Kassel", None, _ARDEN[3]),
    ("arden-trade", "Arden Verpackungen GmbH", None, *_ARDEN),
    ("arden-holding", "Arden Logistik Holding GmbH", None, *_ARDEN),
    ("arden-ag", "Arden Logistik AG", "DE129273398", *_ARDEN),
    ("arden-other-vat", "Arden Logistik GmbH", "DE811128135", *_ARDEN),
    ("ups", "United Parcel Service, Inc.", None, *_UPS),
    ("ups-again", "UPS Inc.", None, "55 Glenlake Pkwy", *_UPS[1:]),
    ("kestrel", "Kestrel Tools Ltd", None, "4 Mill Lane", "Leeds", "0113 496 0000", "kt.example"),
    ("kestrel-branch", "Kestrel Tools Ltd", None, "91 Quay Road", "Hull", None, "kt.example"),
    ("neighbour", "Corvin Logistik GmbH", None, *_ARDEN[:2], "+49 40 7788990", "corvin.example"),
    ("dupont", "Imprimerie Dupont SARL", "FR40303265045", "3 rue Pasteur", "Lyon", None, None),
    ("rossi", "Fonderie Rossi S.p.A.", "IT00743110157", "Via Dante 7", "Torino", None, None),
    ("yamada", "株式会社山田電機", None, "1-2-3 Chuo", "Osaka", "+81 6 1234 5678", None),
    ("romashka", "ООО Ромашка", None, "ул. Мира, 5", "Казань", "+7 843 200 1122", None),
]  # fmt: skip
