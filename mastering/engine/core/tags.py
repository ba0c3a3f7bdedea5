"""Declares each kind of value once, with what every stage needs to know of it."""

from dataclasses import dataclass
from enum import StrEnum

from mastering.engine.core.answers import ANY_ANSWER
from mastering.engine.core.lookups import Lookup
from mastering.engine.core.measures import Measure
from mastering.engine.core.roles import Role

NOBODIES = (
    *(("JOHN", "DOE"), ("JANE", "DOE"), ("MAX", "MUSTERMANN"), ("ERIKA", "MUSTERMANN")),
    *(("ANONYMOUS", "DONOR"), ("ANONYMOUS", "USER"), ("GUEST", "USER"), ("GUEST", "CUSTOMER")),
    *(("TEST", "TEST"), ("TEST", "USER"), ("CURRENT", "RESIDENT"), ("VALUED", "CUSTOMER")),
)
"""These given names and surnames stand for nobody when they stand together."""

_ANONYMOUS = "ANONYMOUS|ANONYM[EO]?"
_NO_DATE = r"0+|00010101|17530101|1899123[01]|19000101|19010101|99991231|9+"
_CHANNELS = r"e ?mails?|mail(ings?)?|post|calls?|phone|sms|text|contact|solicit\w*|marketing"
_RUNNING = r"total|lifetime|cumulative|ytd|to date"
_TAKINGS = (
    r"giving|given|gifts?|donations?|donated|contributions?|pledged|raised|spent|spend|paid"
    r"|orders|purchases|sales"
)
_A_LONG_NUMBER = r"(\d[ ./-]*\pL*){7}"
_NO_NUMBER = r"0|1{6,}|9{6,}|12345678(90?)?"
_POINT = r"^\(?-?\d\d?\.\d{2,}[,; ]+-?\d{1,3}\.\d{2,}\)?$"


@dataclass(frozen=True, kw_only=True)
class TagSpec:
    label: str = ""
    """The screens call the tag this, if not by its name."""

    headers: str = ""
    """A header suggests the tag if this matches it, in lower case and without accents."""
    required_shape: str = ""
    """Most values must match this pattern too, where cleaning would spoil other values."""
    telling_shape: str = ""
    """Values that match this pattern suggest the tag under any header."""

    cleaner: str = "text.clean_text"
    """This names a function in `preparing`. `cleaning.clean` says what it is given."""
    lookup: Lookup | None = None
    """This table has the standard forms of the tag's values."""
    is_transliterated: bool = False
    """Tells whether a value in another alphabet is compared in Latin letters too."""
    fillers: str = ""
    """A cleaned value that matches this pattern stands for no value."""

    measures: tuple[Measure, ...] = ()
    """Two values are compared in these ways, the most telling first.

    With none, they compare as text.
    """
    role: Role | None = None
    """Tells what it implies when two values agree or differ.

    With none, that is left to the file.
    """
    role_among_things: Role | None = None
    """This role applies instead where the records are not about people."""
    role_among_companies: Role | None = None
    """This role applies instead where the records are about companies."""
    coincidence: float = 1e-3
    """This is the chance that a stranger has a given rare value.

    A small file is too small to show it.
    """


class Tag(StrEnum):
    """Names a kind of value.

    A header takes the first tag that fits: "email address" is an email, and not an address.
    """

    spec: TagSpec

    def __new__(cls, name: str, spec: TagSpec | None = None) -> "Tag":
        tag = str.__new__(cls, name)
        tag._value_, tag.spec = name, spec or TagSpec()
        return tag

    @property
    def label(self) -> str:
        return self.spec.label or self.replace("_", " ").capitalize()

    # fmt: off
    DECEASED = "deceased", TagSpec(
        label="Deceased (any yes wins)",
        headers=r"(is)?deceased|dead|died",
        required_shape=ANY_ANSWER,
    )
    FLAG = "flag", TagSpec(
        label="Flag or opt-out (any yes wins)",
        headers=rf"opt(ed)? ?outs?|do ?n[o ]?t ?\w+|(no|never) ?({_CHANNELS})|dn[cemst]|unsub\w*"
        r"|suppress\w*|bounced?|gone ?away|undeliverable|blocked|(black|block) ?list(ed)?|[mt]ps"
        r"|(consent|permission) (withdrawn|revoked|refused)",
        required_shape=ANY_ANSWER,
    )
    OPT_IN = "opt_in", TagSpec(
        label="Opt-in or consent (any no wins)",
        headers=r"opt(ed)? ?in|consent\w*|subscribed|newsletter|permission|(mail|contact)able"
        rf"|(accepts?|allows?|can|may|ok to|wants)( \w+)? ({_CHANNELS})|({_CHANNELS}) (ok|allowed)",
        required_shape=ANY_ANSWER,
    )
    TOTAL = "total", TagSpec(
        label="Total (added up)",
        headers=r"^(?!.*\b(average|avg|mean|last|first|largest|max|date|id|level|tier|band|range)\b).*"
        rf"\b(({_RUNNING}) (\w+ )?({_TAKINGS})|({_TAKINGS}) ({_RUNNING}|count)"
        r"|(number|num|no) (of )?(gifts|donations|orders)|lifetime (value|total|amount))",
    )
    EMAIL = "email", TagSpec(
        headers=r"e ?mail|^mail$",
        telling_shape=r"^[^@\s]+@[^@\s]+\.\w+$",
        cleaner="emails.clean_email",
        measures=(Measure.LOCAL_PART, Measure.TRIGRAMS),
        role=Role.EMAIL,
        role_among_companies=Role.WEB,
        coincidence=1e-7,
    )
    URL = "url", TagSpec(
        label="URL",
        headers=r"url|web ?site|home ?page|ip address|domain name|(company|web) domain",
        telling_shape=r"^(https?://|www\.)\S+$",
        cleaner="emails.clean_url",
        role_among_companies=Role.WEB,
    )
    PHONE = "phone", TagSpec(
        headers=r"(tele|cell)?phone(number)?|tel|mobile|cell|fax|landline",
        required_shape=r"(\d\D*){5}",
        telling_shape=r"^((\+\d{1,3}[ .-]?)?\(?\d{3}[) ./-]+\d{3}[ .-]\d{4}|\+[\d ()-]{9,})$",
        cleaner="phones.clean_phone",
        fillers=r"0+|1{7,}|9{7,}|1234567(89)?0?",
        measures=(Measure.PHONE,),
        role=Role.PLACE,
        coincidence=1e-6,
    )
    BIRTHDATE = "birthdate", TagSpec(
        headers=r"dob|birth ?(date|day)|date of birth|born",
        required_shape=r"\d",
        cleaner="cleaning.clean_date",
        fillers=_NO_DATE,
        measures=(Measure.DATE, Measure.DAYS),
        role=Role.BIRTHDATE,
        coincidence=1e-4,
    )
    GIVEN_NAME = "given_name", TagSpec(
        headers=r"(first|given|fore|f) ?name|^(first|given)$",
        cleaner="names.clean_given_name",
        is_transliterated=True,
        fillers=_ANONYMOUS,
        measures=(Measure.GIVEN_NAME, Measure.EDITS, Measure.TRIGRAMS),
        role=Role.GIVEN_NAME,
        coincidence=3e-3,
    )
    SURNAME = "surname", TagSpec(
        headers=r"^(\w+ )?((last|family|sur|l) ?name)|^last$",
        cleaner="names.clean_surname",
        is_transliterated=True,
        fillers=_ANONYMOUS,
        measures=(Measure.EDITS, Measure.TRIGRAMS),
        role=Role.SURNAME,
    )
    FULL_NAME = "full_name", TagSpec(
        headers=r"(full|person|contact|customer|patient|donor|constituent|supporter|member) ?name",
        cleaner="names.clean_full_name",
        is_transliterated=True,
        fillers="|".join([_ANONYMOUS, *map(" ".join, NOBODIES)]),
        measures=(Measure.FULL_NAME, Measure.GIVEN_NAME, Measure.TRIGRAMS, Measure.WORDS),
        role=Role.GIVEN_NAME,
        coincidence=1e-5,
    )
    TITLE = "title", TagSpec(
        label="Title (Mr, Dr)",
        headers=r"title|salutation|prefix|honorific",
        cleaner="cleaning.clean_by_table",
        lookup=Lookup.TITLES,
        measures=(Measure.EDITS,),
    )
    SUFFIX = "suffix", TagSpec(
        label="Suffix (Jr, III)",
        headers=r"suffix",
        cleaner="cleaning.clean_by_table",
        lookup=Lookup.NAME_SUFFIXES,
        measures=(Measure.EDITS,),
        role=Role.PERSONAL,
    )
    KIND = "kind", TagSpec(
        label="Type (person, couple, organisation)",
        headers=r"type|kind|category|key indicator",
        cleaner="cleaning.clean_by_table",
        lookup=Lookup.KINDS,
    )
    """Records of different kinds are not the same."""
    GENDER = "gender", TagSpec(
        headers=r"gender|sex",
        cleaner="cleaning.clean_by_table",
        lookup=Lookup.GENDERS,
        measures=(Measure.EDITS,),
        role=Role.GENDER,
    )
    POSTAL_CODE = "postal_code", TagSpec(
        headers=r"zip( ?code)?|post(al)? ?code|postal",
        telling_shape=r"^(\d{5}-\d{4}|\pL\pL?\d[\pL\d]? \d\pL\pL|\pL\d\pL \d\pL\d)$",
        cleaner="addresses.clean_postal_code",
        fillers=r"0+|99999",
        measures=(Measure.EDITS,),
        role=Role.PLACE,
    )
    CITY = "city", TagSpec(
        headers=r"city|town|suburb",
        cleaner="addresses.clean_city",
        is_transliterated=True,
        role=Role.PLACE,
        coincidence=1e-2,
    )
    STATE = "state", TagSpec(
        headers=r"state|province",
        cleaner="cleaning.clean_by_table",
        lookup=Lookup.STATES,
        measures=(Measure.EDITS,),
        role=Role.PLACE,
    )
    COUNTRY = "country", TagSpec(
        headers=r"country",
        cleaner="cleaning.clean_by_table",
        lookup=Lookup.COUNTRIES,
        measures=(Measure.EDITS,),
        role=Role.PLACE,
        role_among_companies=Role.JURISDICTION,
    )
    TAX_NUMBER = "tax_number", TagSpec(
        label="Tax number (VAT, EIN)",
        headers=r"(vat|tax(payer)?|gst|fiscal) ?(reg(istration)? |identification )?(id|no|nr|num"
        r"|number|code \d)|^(\w+ )?(vat|f?ein|tin|abn|gstin|cnpj|nip|nif|cif|inn|rfc)$",
        required_shape=_A_LONG_NUMBER,
        cleaner="registrations.clean_tax_number",
        fillers=_NO_NUMBER,
        measures=(Measure.REGISTRATION,),
        role=Role.PERSONAL,
        role_among_companies=Role.REGISTRATION,
        coincidence=1e-7,
    )
    REGISTRATION_NUMBER = "registration_number", TagSpec(
        label="Company number (LEI, DUNS)",
        headers=r"lei|duns|d u n s|siren|crn|kvk|krs|ogrn|legal entity identifier"
        r"|(company|business|trade) (reg|registration|register|registry)",
        required_shape=_A_LONG_NUMBER,
        cleaner="registrations.clean_registration",
        fillers=_NO_NUMBER,
        measures=(Measure.REGISTRATION,),
        role=Role.PERSONAL,
        role_among_companies=Role.REGISTRATION,
        coincidence=1e-7,
    )
    BANK_ACCOUNT = "bank_account", TagSpec(
        label="Bank account (IBAN)",
        headers=r"iban|bank (account|acct)",
        required_shape=_A_LONG_NUMBER,
        cleaner="registrations.clean_registration",
        fillers=_NO_NUMBER,
        measures=(Measure.REGISTRATION,),
        role=Role.PERSONAL,
        role_among_companies=Role.BANK_ACCOUNT,
        coincidence=1e-7,
    )
    PRODUCT_CODE = "product_code", TagSpec(
        label="Product code (EAN, SKU)",
        headers=r"sku|isbn|upc|ean|gtin|mpn|bar ?code|(product|article|part) (code|no|number)",
        cleaner="registrations.clean_product_code",
        fillers=r"0|9{7,}|X{3,}",
        measures=(Measure.REGISTRATION,),
        role=Role.PERSONAL,
        coincidence=1e-6,
    )
    IDENTIFIER = "identifier", TagSpec(
        headers=r"id|ssn|issn|isrc|doi|vin|(street|house) n(o|umber)"
        r"|social security|national insurance|passport n(o|umber)"
        r"|(vendor|supplier|company) (no|nr|num|number|code)",
        cleaner="codes.clean_identifier",
        fillers=r"0+|9{7,}|X{3,}",
        role=Role.PERSONAL,
        role_among_companies=Role.OTHER,
        coincidence=1e-6,
    )
    ADDRESS_2 = "address_2", TagSpec(
        label="Address line 2",
        headers=r"(addr(ess)?|street)( line)? [23]|apartment|apt|suite",
        cleaner="addresses.clean_address_line",
        role=Role.PLACE,
    )
    ADDRESS = "address", TagSpec(
        headers=r"addr(ess)?|street",
        cleaner="addresses.clean_address",
        is_transliterated=True,
        measures=(Measure.EDITS, Measure.TRIGRAMS, Measure.HOUSE_NUMBER, Measure.STREET),
        role=Role.PLACE,
        role_among_things=Role.SITE,
        coincidence=1e-6,
    )
    COMPANY = "company", TagSpec(
        headers=r"(company|organi[sz]ation|employer|manufacturer|brand|vendor|supplier|creditor"
        r"|(business|legal) name)(?! (type|size|group|category|class|since|rating|industry))",
        cleaner="companies.clean_company",
        is_transliterated=True,
        measures=(
            *(Measure.COMPANY_NAME, Measure.EDITS, Measure.TRIGRAMS, Measure.WORDS),
            *(Measure.CONTAINMENT, Measure.TRIGRAM_CONTAINMENT),
        ),
    )
    COORDINATES = "coordinates", TagSpec(
        headers=r"lat(itude)?|lng|lon(gitude)?|coord(inate)?s",
        required_shape=rf"^-?[\d.,]+$|{_POINT}",
        telling_shape=_POINT,
        cleaner="numbers.clean_coordinates",
        fillers=r"0|0 0",
        measures=(Measure.DISTANCE,),
        role=Role.PLACE,
    )
    NUMBER = "number", TagSpec(
        headers=r"price|amount|cost|salary|revenue|weight",
        required_shape=r"^\D{0,4}[\d.,'\pZ]+\D{0,4}$",
        telling_shape=r"^([$€£] ?[\d.,]+|[\d.,]+ ?[$€£]|-?\d+[.,]\d\d?)$",
        cleaner="numbers.clean_number",
        fillers=r"0",
        measures=(Measure.RATIO,),
        role_among_things=Role.AMOUNT,
        role_among_companies=Role.OTHER,
    )
    DATE = "date", TagSpec(
        headers=r"date|year",
        required_shape=r"^\D{0,22}\d.{0,35}$",
        telling_shape=r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|\pL{3,9})[-/. ](\d\d)?\d\d"
        r"|\pL{3,9} \d\d?, \d{4})([ T]\d\d?:.*)?$",
        cleaner="cleaning.clean_date",
        fillers=_NO_DATE,
        measures=(Measure.DATE, Measure.DAYS),
    )
    TEXT = "text", TagSpec(cleaner="codes.clean_text_or_code", is_transliterated=True)
    IGNORE = "ignore", TagSpec()
    # Keys keep their letter case, in which alone another system's ids may differ.
    FOREIGN_KEY = "foreign_key", TagSpec(cleaner="codes.as_code", fillers=r"0+|-1")
    """Records that share its value are the same."""
    SEPARATION_KEY = "separation_key", TagSpec(cleaner="codes.as_code", fillers=r"0+|-1")
    """Records whose values differ are not the same."""
    # fmt: on
