"""Lists the ways in which a column of flags says yes or no, as patterns in any letter case."""

YES = (
    r"y|yes|t|true|-?1(\.0+)?|x|on|checked|ticked|j|ja|wahr|oui|o|vrai|s|s[ií]|sim|verdadero|vero"
    r"|waar|tak|да|是|[✓✔☑✅]"
)
NO = (
    r"n|no|f|false|0(\.0+)?|off|unchecked|unticked|nein|falsch|non|faux|falso|nee|onwaar|nej|nei"
    r"|n[aã]o|nie|нет|否|☐"
)
REFUSAL = (
    r"(opt(ed)?[ _-]?)?out|unsub\w*|do ?not.*|not[ _](subscribed|allowed)|declined|refused"
    r"|denied|withdrawn|revoked|suppress\w*|blocked|bounced|deceased|dead"
)
"""These mean the same under an opt-out's header as under an opt-in's. So do those of `CONSENT`."""
CONSENT = r"(opt(ed)?[ _-]?)?in|subscribed|allow(ed)?|granted|given|consented|ok|alive|living"

ANY_ANSWER = rf"(?i)^(({YES}|{NO}|{REFUSAL}|{CONSENT})(\s*[-,;:(].*)?|\pL{{1,3}})$"
"""This matches any yes or no, even with a remark after it, and short codes such as DNM."""
