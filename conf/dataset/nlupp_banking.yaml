# English customer requests.
domain: raw text
family: nlupp_banking
credit: >-
  I. Casanueva, I. Vulić, G. Spithourakis, P. Budzianowski, "NLU++", Findings of NAACL 2022.
licence: CC BY 4.0
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: nlupp_banking/fold0.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold0.json
    sha256: bc9544ba197f5f073d07beab056466997ad986077d1ee46b434a251568034d0c
    bytes: 23986
  - path: nlupp_banking/fold1.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold1.json
    sha256: ebe7cb30185e0884c9f6a20c8650636bb7ed0419d1a1a5608d63eb323f5df2ec
    bytes: 25824
  - path: nlupp_banking/fold2.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold2.json
    sha256: 9ce7cc6605cfa7dcb07be2b5f6ecb6cc075db5f344c998963a7a0be34727db99
    bytes: 22898
  - path: nlupp_banking/fold3.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold3.json
    sha256: caff1b2b46503f85ae0ea2add66498857b341c87e87fa3dfbd3e8f12ee092fcd
    bytes: 26062
  - path: nlupp_banking/fold4.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold4.json
    sha256: 2c5121f7bcdca72c5a790b6a5ab1de6e0d89f5e9c6038bfa36507942f91aae5e
    bytes: 28099
  - path: nlupp_banking/fold5.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold5.json
    sha256: fbc4252be25dfe5fd81b246eb51bcd9fccf509e43d29968832b99dcd0595449e
    bytes: 24249
  - path: nlupp_banking/fold6.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold6.json
    sha256: fc2cbe872188462202f0fa4abdc4ee3bb38df130530500cb29f0c58c7f130cf1
    bytes: 25370
  - path: nlupp_banking/fold7.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold7.json
    sha256: 3029b8f9364ce6fc5ea202dc3b5d00b89a678cc90e49be0b865ace4cd944cea9
    bytes: 25169
  - path: nlupp_banking/fold8.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold8.json
    sha256: 7c76964657343991ed2d2c874db11b679b35cbe9fbf1ab05259667c02fd87335
    bytes: 29397
  - path: nlupp_banking/fold9.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold9.json
    sha256: 2d26f835b622d2c8bf83f4f29ebfc2cf5b1615f9cf7082e341f2cd77fd5d6a89
    bytes: 25396
  - path: nlupp_banking/fold10.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold10.json
    sha256: a61de5477bd09ac0baa4152705be278f819de5ae60226c65c19d341b01330f6f
    bytes: 24072
  - path: nlupp_banking/fold11.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold11.json
    sha256: cc01ca2a90f3da8c0e9d3762e59d1a84329bd357e5e9f17f490108ce5450b3a6
    bytes: 24721
  - path: nlupp_banking/fold12.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold12.json
    sha256: d47c38523d56a9ffff0ffc1e4daa14339a6e42dfbf7b29ede030f1cc659dd612
    bytes: 24470
  - path: nlupp_banking/fold13.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold13.json
    sha256: cb4c26ebecc7e68b8be0fafb4a691c9199fe6bb1368f0b549d29c6a1d6438fd1
    bytes: 24816
  - path: nlupp_banking/fold14.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold14.json
    sha256: 2b5350380c0d13e9cdef211a02b7406d97be2a766081bdab9beba12035948b48
    bytes: 25311
  - path: nlupp_banking/fold15.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold15.json
    sha256: 48ab8cf2a87cadfa3be845de6071f91cf22089b6618c471eceb749e6c719739e
    bytes: 26727
  - path: nlupp_banking/fold16.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold16.json
    sha256: 29e3bce3fa74908b85ee8c595b17419ae8161414cd4eb682fc41a79abe93c2bc
    bytes: 26694
  - path: nlupp_banking/fold17.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold17.json
    sha256: 4bf5dfe9d5114ef0300f970ed4c473eb7a9090900223a01af018e6a3e2a17bee
    bytes: 25756
  - path: nlupp_banking/fold18.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold18.json
    sha256: f4f514ae92501dbe009ef639f229558d966eb63066f6273327558b51b9fcf69a
    bytes: 23889
  - path: nlupp_banking/fold19.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/banking/fold19.json
    sha256: c24f0fb42c4714d27f8639351c22df75e714e1e3e2451032d73452e4faa3942c
    bytes: 22584
read:  # `slots` is a second annotation, and a row with no intent has no `intents`
  labels: intents
  text: [text]
  ignore: [slots*]
  encoding: utf-8
expected:
  n_samples: 2071
  n_features: 1
  n_labels: 48
  cardinality: 2.2511
