# Businesses in the United States: companies at an address, then the contacts in each.
# With no people's names in a project, the companies are its entities.
# Names are tags, or parts of an address or a full name. What a project lacks counts as blank.
# In a pattern, - is any grade, [AB] is A or B, and 0 is a score under every threshold.
format: 1

window_keys:
  - postal_code + first(company | business name | name, 4)
  - house_number + consonants(street_name, 3) + first(company | business name | name, 1)
  - postal_code + house_number + first(street_name, 1)
  - city + nysiis(company | business name | name)
  - po_box + postal_code
  - last(phone, 7)
  - url + postal_code
  - email

levels:
  - name: company
    fields:
      - {attribute: company | business name | name, routine: BUSNAME, thresholds: [99, 90, 60, 51, 50]}  # same, close, alike, unlike, blank
      - {attribute: house_number, routine: HOUSENO, thresholds: [100, 95]}      # same, blank or in range
      - {attribute: street_name, routine: STREETS, thresholds: [93, 90, 80]}    # same, other kind, blank
      - {attribute: unit, routine: PARTIAL1, thresholds: [100, 65]}             # same, blank
      - {attribute: po_box, routine: ABSOLUTE, thresholds: [100]}
      - {attribute: postal_code, routine: POSTCODE, thresholds: [95, 70, 50]}   # same, near, blank
      - {attribute: city, routine: SPELLING, thresholds: [80, 60, 50]}          # same, unclear, blank
      - {attribute: phone, routine: PARTIAL1, thresholds: [100, 65]}            # same, blank
      - {attribute: url, routine: ABSOLUTE, thresholds: [100]}
      - {attribute: email, routine: ABSOLUTE, thresholds: [100]}
    patterns:
      #      name  no   street unit box zip   city  phone url email
      - P100 [AB]  A    [AB]   -    -   [AB]  -     -     -   -    (name and address)
      - P101 [AB]  A    [AB]   -    -   C     [ABC] -     -   -    (name and street address)
      - P102 A     B    A      -    -   A     -     -     -   -    (name, street and postal code)
      - P103 C     A    A      [AB] -   A     -     [AB]  -   -    (a like name at the address)
      - P110 [AB]  -    -      -    A   A     -     -     -   -    (name and PO box)
      - P120 [ABC] [AB] [ABC]  -    -   [ABC] -     A     -   -    (name and phone)
      - P121 E     A    A      [AB] -   [ABC] -     A     -   -    (address and phone, with no name)
      - P130 [ABC] [AB] [ABC]  -    -   A     -     -     A   -    (name, web site and postal code)
      - P131 [AB]  [AB] [ABC]  -    -   [AC]  -     -     -   A    (name and email)
      - P140 A     B    C      -    -   A     -     [AB]  -   -    (name and postal code, with no street)
      - S200 -     A    [AB]   -    -   -     -     A     -   -    (address and phone, under another name)
      - S201 [AB]  -    -      -    -   -     -     A     -   -    (name and phone, at another address)
      - S202 A     -    -      -    -   A     -     -     -   -    (name and postal code, at another address)
      - S203 A     B    C      -    -   C     A     -     -   -    (name and city)
      - S204 [CDE] A    A      [AB] -   [AC]  -     -     -   -    (the address, and perhaps the name)

  - name: contact
    fields:
      - {attribute: given_name, routine: GIVENNAME, thresholds: [85, 70, 50]}   # same, initial, blank
      - {attribute: surname, routine: SURNAME, thresholds: [75, 50]}            # same or close, blank
      - {attribute: suffix, routine: PARTIAL1, thresholds: [100, 65]}           # same, blank
      - {attribute: email, routine: PARTIAL1, thresholds: [100, 65]}            # same, blank
    patterns:
      #      given sur  suffix email
      - F900 -     -    0      -    (junior and senior)
      - P100 A     A    -      -    (the name)
      - P101 [BC]  A    -      A    (surname and email)
      - P102 A     -    -      A    (given name and email)
      - S300 -     A    -      A    (surname and email, but another given name)
      - F901 0     -    -      -    (given names differ)
      - S301 [BC]  A    -      -    (the surname, with an initial or no given name)
