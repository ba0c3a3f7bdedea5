"""The words that invented customers are made of. Names come commonest first."""

from itertools import product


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
