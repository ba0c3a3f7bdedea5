format: 1
seed: 0
reading:
  crm: {id_column: id}
  shop: {id_column: id}
  support: {id_column: id}
schema:
  attributes:
  - {name: first_name, tag: given_name}
  - {name: last_name, tag: surname}
  - {name: email, tag: email}
  - {name: phone, tag: phone}
  - {name: address, tag: address}
  - {name: city, tag: city}
  - {name: zip, tag: postal_code}
  - {name: birth_date, tag: birthdate}
  sources:
  - name: crm
    feeds:
      zip:
        columns: [zip]
      city:
        columns: [city]
      email:
        columns: [email]
      phone:
        columns: [phone]
      address:
        columns: [address]
      last_name:
        columns: [last_name]
      birth_date:
        columns: [birth_date]
      first_name:
        columns: [first_name]
  - name: shop
    feeds:
      zip:
        columns: [postcode]
      city:
        columns: [town]
      email:
        columns: [email_address]
      phone:
        columns: [mobile]
      address:
        columns: [street]
      last_name:
        columns: [surname]
      birth_date:
        columns: [dob]
      first_name:
        columns: [given_name]
  - name: support
    feeds:
      zip:
        columns: [Zip]
      city:
        columns: [City]
      email:
        columns: [Email]
      phone:
        columns: [Telephone]
      address:
        columns: [Address]
      last_name:
        columns: [Last Name]
      birth_date:
        columns: [Date of Birth]
      first_name:
        columns: [First Name]
  value_rules: []
  lookups: {}
  format: 1
blocking:
  clauses:
  - terms:
    - {kind: nearest, attribute: null, k: 6, tokenizer: trigrams}
  - terms:
    - {kind: equal, attribute: email, is_null: false}
    - {kind: nearest, attribute: null, k: 2, tokenizer: trigrams}
  - terms:
    - {kind: equal, attribute: phone, is_null: false}
    - {kind: nearest, attribute: null, k: 2, tokenizer: trigrams}
  - terms:
    - {kind: equal, attribute: birth_date, is_null: false}
    - {kind: nearest, attribute: null, k: 2, tokenizer: trigrams}
  group_identical: false
  pair_budget: 10000000
  format: 1
matching:
  method: learner
  threshold: null
  rules: []
  graded:
    window_keys: ['postal_code + house_number + first(street_name, 1)', 'house_number + consonants(street_name,
        3) + first(surname, 2)', 'postal_code + consonants(street_name, 4) + soundex(surname)', po_box
        + postal_code, email, 'phone + first(surname, 2)', phone + house_number, birthdate + soundex(surname),
      'birthdate + first(given_name, 3) + first(postal_code, 3)', 'postal_code + nysiis(surname) + first(given_name,
        3)']
    levels:
    - name: household
      fields:
      - attribute: surname
        routine: SURNAME
        thresholds: [98, 75, 50]
      - attribute: house_number
        routine: HOUSENO
        thresholds: [100, 95]
      - attribute: street_name
        routine: STREETS
        thresholds: [93, 90, 80]
      - attribute: unit
        routine: PARTIAL1
        thresholds: [100, 65]
      - attribute: po_box
        routine: ABSOLUTE
        thresholds: [100]
      - attribute: postal_code
        routine: POSTCODE
        thresholds: [95, 70, 50]
      - attribute: city
        routine: SPELLING
        thresholds: [80, 60, 50]
      - attribute: phone
        routine: ABSOLUTE
        thresholds: [100]
      - attribute: email
        routine: ABSOLUTE
        thresholds: [100]
      - attribute: given_name
        routine: GIVENNAME
        thresholds: [85, 70, 50]
      - attribute: birthdate
        routine: DATE
        thresholds: [100, 75, 50]
      patterns: ['P100 [AB]  A    A      [AB] -   A     -    -     -     -     -    (surname and address)',
        'P101 [AB]  A    A      [AB] -   [BC]  A    -     -     -     -    (surname, street address and
          city)', 'P102 A     A    A      [AB] -   C     C    -     -     A     -    (name and street
          address)', 'P103 [AB]  B    A      [AB] -   A     -    -     -     A     -    (name, street
          and postal code)', 'P104 A     A    B      [AB] -   A     -    -     -     A     -    (name
          and nearly the address)', 'P110 [AB]  -    -      -    A   A     -    -     -     -     -    (surname
          and PO box)', 'P120 -     A    A      -    -   [ABC] -    A     -     -     -    (street address
          and phone)', P121 -     A    A      A    -   A     -    -     -     -     -    (the same apartment),
        'P130 [ABC] -    -      -    -   -     -    -     A     -     -    (surname and email)', 'P131
          -     -    -      -    -   -     -    -     A     A     [ABC] (given name and email)', 'P140
          [AB]  -    -      -    -   -     -    A     -     A     [ABC] (name and phone)', 'P141 A     [AB]
          [AC]   -    -   A     -    A     -     -     -    (surname, phone and postal code)', 'P150 [AB]  -    -      -    -   -     -    -     -     A     A    (name
          and birthdate)', 'P151 [AB]  -    -      -    -   A     -    -     -     [ABC] A    (surname,
          birthdate and postal code)', 'P152 -     [AB] [AC]   -    -   A     -    -     -     A     A    (given
          name, birthdate and postal code)', 'S200 -     A    A      [AB] -   A     -    -     -     -     -    (the
          address alone)', S201 A     -    -      -    -   -     -    A     -     -     -    (surname
          and phone), S202 -     -    -      -    -   -     -    -     A     -     -    (the email alone),
        'S203 A     [AB] C      -    -   A     -    -     -     A     [BC] (name and postal code)']
    - name: individual
      fields:
      - attribute: given_name
        routine: GIVENNAME
        thresholds: [90, 85, 70, 50]
      - attribute: surname
        routine: SURNAME
        thresholds: [75, 50]
      - attribute: suffix
        routine: PARTIAL1
        thresholds: [100, 65]
      - attribute: gender
        routine: PARTIAL1
        thresholds: [100, 65]
      - attribute: birthdate
        routine: DATE
        thresholds: [100, 75, 50]
      - attribute: email
        routine: PARTIAL1
        thresholds: [100, 65]
      - attribute: phone
        routine: PARTIAL1
        thresholds: [100, 65]
      patterns: [F900 -      -    0      -      -    -     -    (junior and senior), 'S300 [AB]   A    -      -      0    A     -    (name
          and email, but another birthdate)', F901 -      -    -      -      0    -     -    (birthdates
          differ), 'P100 [AB]   -    -      -      A    -     -    (given name and birthdate)', F902 -      -    -      0      -    -     -    (genders
          differ), 'P101 [ABCD] A    -      -      A    -     -    (surname and birthdate, with a given
          name that fits)', 'P102 [ABC]  A    -      -      B    -     -    (name and nearly the birthdate)',
        'P110 [ABCD] -    -      -      -    A     -    (email, with a given name that fits)', P111 -      -    -      -      A    A     -    (birthdate
          and email), 'S301 0      A    -      -      A    -     -    (twins, or one person with two given
          names)', 'S302 0      -    -      -      -    A     -    (one email, two given names)', F903
          0      -    -      -      -    -     -    (given names differ), 'P120 [AB]   A    -      -      C    B     [AB]
          (name, and nothing against it)', 'P121 [AB]   A    -      -      C    -     A    (name and phone)',
        'S303 [ABC]  [AB] -      -      -    -     -    (the name alone, which a parent and child may
          share)']
  groups: true
survivorship:
  base_rules:
  - test: source priority
    sources: [shop, crm]
first_ids_from: ''
merge_list:
  criteria:
  - {test: not null, attribute: email, name: Reachable}
  household: ''
  keep_apart: false
