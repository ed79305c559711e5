# Titles of English working papers in economics, by research programme, from 1975 to 2021.
domain: raw text
family: nber
credit: >-
  The National Bureau of Economic Research, which assigned the programmes; collected by Benjamin
  Davies in nberwp.
licence: CC0
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: nber/papers.csv
    url: https://raw.githubusercontent.com/bldavies/nberwp/d57fbc5e2233c654c7a7576676ef6b7c95ad723d/data-raw/papers.csv
    sha256: e3abf075e52433dbac644b58a89682c019cc7c80c7d3fadd76ec8b29cd89d1c7
    bytes: 2498377
  - path: nber/paper_programs.csv
    url: https://raw.githubusercontent.com/bldavies/nberwp/d57fbc5e2233c654c7a7576676ef6b7c95ad723d/data-raw/paper_programs.csv
    sha256: 2edfd5c8db1590a3292450dd3d3459ad56054c9b0e93daec50091e4b6d5557da
    bytes: 563607
  - path: nber/programs.csv
    url: https://raw.githubusercontent.com/bldavies/nberwp/d57fbc5e2233c654c7a7576676ef6b7c95ad723d/data-raw/programs.csv
    sha256: 677d858996c46455e87f3ec0653e60131e5183ebab9524072adc49dd16e772c5
    bytes: 788
reshape: nber
read:
  labels: tags
  tag_separator: ;
  text: [title]
  time_column: date  # ignored below, so it orders the rows and is no feature
  ignore: [date]
expected:
  n_samples: 29777
  n_features: 1
  n_labels: 21
  cardinality: 1.8744
