"""Lists the words that invented customers are made of. Names come commonest first."""

from itertools import product
from random import Random
from typing import NamedTuple


class Stock(NamedTuple):
    """Holds a country's names: some that are written out, and parts to coin rarer ones from."""

    written: tuple[str, ...]
    parts: tuple[str, ...]
    """A coined name has one word of each, in order. A hyphen stands for nothing."""

    def first(self, count: int, random: Random) -> list[str]:
        """Returns this many different names, the written ones first."""
        names = dict.fromkeys(self.written)
        if count > len(names):
            choices = (part.split() for part in self.parts)
            coined = ["".join(each).replace("-", "") for each in product(*choices)]
            random.shuffle(coined)
            names |= dict.fromkeys(coined)
        if count > len(names):
            raise ValueError(f"There are {len(names):,} such names, and {count:,} are wanted.")
        return list(names)[:count]


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _compounds(starts: str, ends: str) -> tuple[str, ...]:
    return tuple(start + end for end, start in product(ends.split(), starts.split()))


MEN = _words("""
    James Michael Robert David William Daniel Joseph Thomas Christopher Matthew Anthony Andrew
    Carlos Steven Joshua Kevin Brian Timothy Jason Edward Ryan Jacob Nicholas Eric Jonathan Luis
    Benjamin Samuel Gregory Alexander Patrick Raymond Tyler Aaron Nathan Henry Peter Zachary Kyle
    Noah Ethan Omar Wei Arjun Mateo Dmitri Kwame Hiroshi Tariq Felix Andre Victor Marcus Owen
    Malik Rafael Ivan Sanjay Minh Emeka Leon Hugo Vincent Oscar
""")
WOMEN = _words("""
    Mary Jennifer Elizabeth Patricia Linda Susan Jessica Sarah Karen Maria Margaret Emily Michelle
    Kimberly Amanda Melissa Deborah Stephanie Rebecca Laura Cynthia Katherine Amy Angela Anna Emma
    Nicole Samantha Christine Rachel Heather Diane Olivia Victoria Lauren Megan Hannah Sofia Grace
    Abigail Natalie Charlotte Priya Mei Fatima Ximena Ingrid Aaliyah Yuki Leila Camila Nadia Zoe
    Imani Elena Rosa Anjali Linh Amara Chloe Naomi Ruth Iris Paula
""")
NICKNAMES = {
    "James": "Jim", "Michael": "Mike", "Robert": "Bob", "David": "Dave", "William": "Bill",
    "Daniel": "Dan", "Joseph": "Joe", "Thomas": "Tom", "Christopher": "Chris", "Matthew": "Matt",
    "Anthony": "Tony", "Andrew": "Andy", "Steven": "Steve", "Joshua": "Josh", "Timothy": "Tim",
    "Edward": "Ted", "Jacob": "Jake", "Nicholas": "Nick", "Benjamin": "Ben", "Samuel": "Sam",
    "Gregory": "Greg", "Alexander": "Alex", "Raymond": "Ray", "Henry": "Hank", "Peter": "Pete",
    "Jennifer": "Jenny", "Elizabeth": "Liz", "Patricia": "Patty", "Susan": "Sue", "Sarah": "Sally",
    "Jessica": "Jess", "Margaret": "Peggy", "Kimberly": "Kim", "Amanda": "Mandy",
    "Deborah": "Debbie", "Rebecca": "Becky", "Cynthia": "Cindy", "Katherine": "Kate",
    "Victoria": "Vicky", "Abigail": "Abby",
}  # fmt: skip
SURNAMES = _words("""
    Smith Johnson Garcia Williams Brown Jones Miller Davis Rodriguez Martinez Nguyen Wilson Lee
    Anderson Thomas Taylor Moore Jackson Lopez Patel Kim Harris Clark Lewis Robinson Walker Young
    Chen Wright Torres Hill Flores Green Adams Nelson Baker Rivera Campbell Mitchell Carter Singh
    Murphy O'Brien Cohen Reyes Cooper Morgan Bailey Kelly Howard Ward Brooks Bennett Gray Hughes
    Castillo Sanders Myers Foster Powell Sullivan Russell Ortiz Jenkins Perry Barnes Fisher Khan
    Kowalski Schmidt Rossi Okafor Tanaka Novak Haddad Larsen Dubois Petrov Mensah Silva Yilmaz
    Fitzgerald McAllister Lindqvist Abernathy Delgado Nakamura Vasquez Goldberg Papadopoulos Tran
    Romano Ibrahim Sharma Park Muñoz Müller O'Connell MacLeod Brennan Castellano Adeyemi Huang
""") + _compounds(
    """Ash Black Brad Brook Cald Carr Craw Dun Fair Gold Green Hal Hart Haw Hol Kings Lang Lock
    Mar Mid New North Oak Pem Rad Red Ruther Shel Stan Thorn Under Wake West Whit Win Wood""",
    "ford ley ton well wood field worth by more man wick dale bury ridge",
)
STREETS = _words("""
    Maple Oak Cedar Elm Pine Walnut Chestnut Willow Birch Magnolia Juniper Sycamore Laurel Aspen
    Main Church Market Mill Park Union Liberty Franklin Madison Jefferson Lincoln Monroe Harbor
    Orchard Prospect Highland Summit Sunset Canal Bridge College Garden Quarry Station Beacon
""") + _compounds("Lake River Hill Meadow Stone Fox Spring Glen Bay", "view side crest brook wood")
STREET_KINDS = {
    "Street": "St", "Avenue": "Ave", "Road": "Rd", "Drive": "Dr", "Lane": "Ln", "Court": "Ct",
    "Boulevard": "Blvd", "Place": "Pl",
}  # fmt: skip
CITIES = (
    # The name, the first digits of its postal codes, and its area code.
    ("Chicago", "606", "312"), ("Houston", "770", "713"), ("Phoenix", "850", "602"),
    ("Philadelphia", "191", "215"), ("San Diego", "921", "619"), ("Austin", "787", "512"),
    ("Columbus", "432", "614"), ("Charlotte", "282", "704"), ("Seattle", "981", "206"),
    ("Denver", "802", "303"), ("Nashville", "372", "615"), ("Portland", "972", "503"),
    ("Baltimore", "212", "410"), ("Milwaukee", "532", "414"), ("Albuquerque", "871", "505"),
    ("Sacramento", "958", "916"), ("Atlanta", "303", "404"), ("Omaha", "681", "402"),
    ("Raleigh", "276", "919"), ("Minneapolis", "554", "612"), ("Tampa", "336", "813"),
    ("Pittsburgh", "152", "412"), ("Boise", "837", "208"), ("Richmond", "232", "804"),
)  # fmt: skip
MAIL_DOMAINS = ("example.com", "example.net", "example.org", "mail.example", "inbox.example")

_GIVEN_STARTS = """Ad Al Am An Ar Bel Bran Cal Car Cor Dal Dar Del Dor El Em Ev Fab Fer Gal Gil Hal
    Is Jal Jan Jor Kal Kel Kir Lan Len Lor Mal Mar Mel Mir Nat Nor Or Ral Ren Ros Sal Sel Tal Tam
    Ter Val Ver Zan"""
_ROOTS = """Ab Ack Ald Alm And Arm Ash Bab Bal Bar Beck Bell Berg Bir Bla Bol Bor Brad Bran Bren
    Buck Bur Cal Cam Car Cas Chad Chil Clay Col Cor Cran Crom Dal Dan Del Dil Dob Dor Drum Dun Eck
    Ed Ell Es Fair Far Fen Fitz Flem For Ful Gal Gar Gib Glad Gor Gran Gris Had Hal Ham Har Hen Hil
    Hol Hub Hunt Ing Jan Jar Jen Kal Kar Kel Ken Kir Kov Kra Lam Lan Led Lin Lom Lud Mac Mad Mal Mar
    Mel Mil Mon Mor Nash Ned Nor Nov Oak Ol Or Os Pad Pal Pen Pet Pick Pol Quin Rad Ram Ren Rich Rod
    Ros Rud Sal San Sel Shel Sim Sol Stan Stol Tal Tem Thal Tor Tur Ul Val Van Ver Wad Wal Wen Whit
    Wil Yar Zel Zim"""
_LINKS = "- a e i o an en in er el ar ing ov es"
MEN_IN_FULL = Stock(
    MEN
    + _words("""
        John Richard Charles Mark Donald Paul Kenneth George Ronald Jeffrey Gary Stephen Larry
        Justin Scott Brandon Frank Jack Dennis Jerry Jose Adam Douglas Walter Jeremy Christian Keith
        Roger Terry Austin Sean Gerald Carl Harold Dylan Arthur Lawrence Jordan Jesse Bryan Bruce
        Gabriel Logan Alan Juan Albert Wayne Elijah Randy Mason Roy Ralph Russell Bradley Philip
        Eugene Louis Caleb Isaac Liam Lucas Martin Miguel Diego Ahmed Yusuf Rahul Pavel Stefan Colin
    """),
    (_GIVEN_STARTS, "- d v t ri", "an on in o us el en ik as ius ard im"),
)
WOMEN_IN_FULL = Stock(
    WOMEN
    + _words("""
        Barbara Lisa Nancy Betty Sandra Ashley Donna Carol Dorothy Sharon Kathleen Shirley Brenda
        Pamela Helen Debra Carolyn Janet Catherine Julie Joyce Kelly Christina Joan Evelyn Judith
        Andrea Cheryl Jacqueline Martha Madison Teresa Gloria Sara Janice Ann Kathryn Sophia Frances
        Jean Alice Judy Isabella Julia Amber Denise Danielle Marilyn Beverly Theresa Diana Brittany
        Doris Kayla Alexis Lori Marie Carmen Lucia Aisha Irina Monica Erin Paige Wendy Tina Joanna
    """),
    (_GIVEN_STARTS, "- d v t ri", "a ia ina elle ene ette ie ana ita ora yn issa"),
)
SURNAMES_IN_FULL = Stock(
    SURNAMES,
    (
        _ROOTS,
        _LINKS,
        """son sen ton ley man mann ski sky berg stein strom quist field ford well wood worth by
        dale ham more ridge wick ner ler ter ez ado elli etti ini ino escu ian ich enko akis oglu
        ard ault ier ett ock ey is s""",
    ),
)
STREETS_IN_FULL = Stock(
    ("Main", "Second", "Third", "First", "Fourth", "Washington", "Lake", "Hill", *STREETS),
    (_ROOTS, _LINKS, "wood field brook view crest ton ford dale mont hurst gate land ley croft"),
)
TOWNS_IN_FULL = Stock(
    tuple(name for name, _, _ in CITIES),
    (_ROOTS, "- s ing er", "ville ton burg field port ford bury mouth boro dale"),
)
