# People in the United States: households, then the individuals in each.
# Names are tags, or parts of an address or a full name. What a project lacks counts as blank.
# In a pattern, - is any grade, [AB] is A or B, and 0 is a score under every threshold.
format: 1

window_keys:
  - postal_code + house_number + first(street_name, 1)
  - house_number + consonants(street_name, 3) + first(surname, 2)
  - postal_code + consonants(street_name, 4) + soundex(surname)
  - po_box + postal_code
  - email
  - national_id
  - phone + first(surname, 2)
  - phone + house_number
  - birthdate + soundex(surname)
  - birthdate + first(given_name, 3) + first(postal_code, 3)
  - postal_code + nysiis(surname) + first(given_name, 3)

levels:
  - name: household
    fields:
      - {attribute: surname, routine: SURNAME, thresholds: [98, 75, 50]}        # same, close, blank
      - {attribute: house_number, routine: HOUSENO, thresholds: [100, 95]}      # same, blank or in range
      - {attribute: street_name, routine: STREETS, thresholds: [93, 90, 80]}    # same, other kind, blank
      - {attribute: unit, routine: PARTIAL1, thresholds: [100, 65]}             # same, blank
      - {attribute: po_box, routine: ABSOLUTE, thresholds: [100]}
      - {attribute: postal_code, routine: POSTCODE, thresholds: [95, 70, 50]}   # same, near, blank
      - {attribute: city, routine: SPELLING, thresholds: [80, 60, 50]}          # same, unclear, blank
      - {attribute: phone, routine: ABSOLUTE, thresholds: [100]}
      - {attribute: email, routine: ABSOLUTE, thresholds: [100]}
      - {attribute: given_name, routine: GIVENNAME, thresholds: [85, 70, 50]}   # same, initial, blank
      - {attribute: birthdate, routine: DATE, thresholds: [100, 75, 50]}        # same, close, blank
      - {attribute: national_id, routine: ABSOLUTE, thresholds: [100]}
    patterns:
      #      sur   no   street unit box zip   city phone email given born    id
      - P100 [AB]  A    A      [AB] -   A     -    -     -     -     -       -  (surname and address)
      - P101 [AB]  A    A      [AB] -   [BC]  A    -     -     -     -       -  (surname, street address and city)
      - P102 A     A    A      [AB] -   C     C    -     -     A     -       -  (name and street address)
      - P103 [AB]  B    A      [AB] -   A     -    -     -     A     -       -  (name, street and postal code)
      - P104 A     A    B      [AB] -   A     -    -     -     A     -       -  (name and nearly the address)
      - P110 [AB]  -    -      -    A   A     -    -     -     -     -       -  (surname and PO box)
      - P120 -     A    A      -    -   [ABC] -    A     -     -     -       -  (street address and phone)
      - P121 -     A    A      A    -   A     -    -     -     -     -       -  (the same apartment)
      - P130 [ABC] -    -      -    -   -     -    -     A     -     -       -  (surname and email)
      - P131 -     -    -      -    -   -     -    -     A     A     [ABC]   -  (given name and email)
      - P140 [AB]  -    -      -    -   -     -    A     -     A     [ABC]   -  (name and phone)
      - P141 A     [AB] [AC]   -    -   A     -    A     -     -     -       -  (surname, phone and postal code)
      - P150 [AB]  -    -      -    -   -     -    -     -     A     A       -  (name and birthdate)
      - P151 [AB]  -    -      -    -   A     -    -     -     [ABC] A       -  (surname, birthdate and postal code)
      - P152 -     [AB] [AC]   -    -   A     -    -     -     A     A       -  (given name, birthdate and postal code)
      - P160 -     -    -      -    -   -     -    -     -     -     A       A  (national id and birthdate)
      - P161 [AB]  -    -      -    -   -     -    -     -     A     -       A  (national id and name)
      - S200 -     A    A      [AB] -   A     -    -     -     -     -       -  (the address alone)
      - S201 A     -    -      -    -   -     -    A     -     -     -       -  (surname and phone)
      - S202 -     -    -      -    -   -     -    -     A     -     -       -  (the email alone)
      - S203 A     [AB] C      -    -   A     -    -     -     A     [BC]    -  (name and postal code)

  - name: individual
    fields:
      - {attribute: given_name, routine: GIVENNAME, thresholds: [90, 85, 70, 50]}  # same, typo, initial, blank
      - {attribute: surname, routine: SURNAME, thresholds: [75, 50]}            # same or close, blank
      - {attribute: suffix, routine: PARTIAL1, thresholds: [100, 65]}           # same, blank
      - {attribute: gender, routine: PARTIAL1, thresholds: [100, 65]}           # same, blank
      - {attribute: birthdate, routine: DATE, thresholds: [100, 75, 50]}        # same, close, blank
      - {attribute: email, routine: PARTIAL1, thresholds: [100, 65]}            # same, blank
      - {attribute: phone, routine: PARTIAL1, thresholds: [100, 65]}            # same, blank
      - {attribute: national_id, routine: ABSOLUTE, thresholds: [100]}
    patterns:
      #      given  sur  suffix gender born email phone  id
      - F900 -      -    0      -      -    -     -      -  (junior and senior)
      - P090 -      -    -      -      A    -     -      A  (national id and birthdate)
      - P091 [AB]   A    -      -      [BC] -     -      A  (national id and name)
      - S300 [AB]   A    -      -      0    A     -      -  (name and email, but another birthdate)
      - F901 -      -    -      -      0    -     -      -  (birthdates differ)
      - P100 [AB]   -    -      -      A    -     -      -  (given name and birthdate)
      - F902 -      -    -      0      -    -     -      -  (genders differ)
      - P101 [ABCD] A    -      -      A    -     -      -  (surname and birthdate, with a given name that fits)
      - P102 [ABC]  A    -      -      B    -     -      -  (name and nearly the birthdate)
      - P110 [ABCD] -    -      -      -    A     -      -  (email, with a given name that fits)
      - P111 -      -    -      -      A    A     -      -  (birthdate and email)
      - S301 0      A    -      -      A    -     -      -  (twins, or one person with two given names)
      - S302 0      -    -      -      -    A     -      -  (one email, two given names)
      - F903 0      -    -      -      -    -     -      -  (given names differ)
      - P120 [AB]   A    -      -      C    B     [AB]   -  (name, and nothing against it)
      - P121 [AB]   A    -      -      C    -     A      -  (name and phone)
      - S303 [ABC]  [AB] -      -      -    -     -      -  (the name alone, which a parent and child may share)
