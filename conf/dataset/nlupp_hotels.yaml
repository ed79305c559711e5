# English customer requests.
domain: raw text
family: nlupp_hotels
credit: >-
  I. Casanueva, I. Vulić, G. Spithourakis, P. Budzianowski, "NLU++", Findings of NAACL 2022.
licence: CC BY 4.0
in_paper: 'no'
in_paper_evidence: Not known to be in the paper.
files:
  - path: nlupp_hotels/fold0.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold0.json
    sha256: 16724351a44b5c8b32c84a827dcd8530f4d248c6fac4d309d88fd21245fca448
    bytes: 14054
  - path: nlupp_hotels/fold1.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold1.json
    sha256: 123aeb21f3c73a47ce7df75ff28ba2cd318c9782f1c779e75e8e9322a36e68e7
    bytes: 15431
  - path: nlupp_hotels/fold2.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold2.json
    sha256: 517732b73e40ac30993ec9ca7e7531ca2e7abac829258391961836dd7ebdc2d6
    bytes: 14654
  - path: nlupp_hotels/fold3.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold3.json
    sha256: 555561c4484df605b2d180f762559d013bc864b304a6619a172d582eff15f859
    bytes: 15041
  - path: nlupp_hotels/fold4.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold4.json
    sha256: a6c7459c085a09646a1c77de4c70a288076d2426a7f2f15c8838dc4e3d4ee9a6
    bytes: 15126
  - path: nlupp_hotels/fold5.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold5.json
    sha256: 489b91cb4132083fc975b85cce9774602e9aa7af46db2b7561884af17e281453
    bytes: 15478
  - path: nlupp_hotels/fold6.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold6.json
    sha256: 052e52bf41f87b24c5bbf246e871f6456b105230bd84a8f7f13ff65bedcc2cad
    bytes: 14559
  - path: nlupp_hotels/fold7.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold7.json
    sha256: aa7869f8031cd3caa94675cc92052afd8526cbaa81b400de665fb95ba4b62c6c
    bytes: 15278
  - path: nlupp_hotels/fold8.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold8.json
    sha256: 1d20d1b1b0ff349f33649d219b2359828977fd9663ba758e4e9e67672a0954a2
    bytes: 18010
  - path: nlupp_hotels/fold9.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold9.json
    sha256: 0346a8658c7e47750d7a8589cd8b3b3e22f8beed3074b6488daa4213f47b5966
    bytes: 15162
  - path: nlupp_hotels/fold10.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold10.json
    sha256: b5ed876c74026c5be1aa6ae3956134a89894e01baa410c1ded1e52e72750839e
    bytes: 15502
  - path: nlupp_hotels/fold11.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold11.json
    sha256: 582d1de5ac593226182b5e32c146750b6678a9d6198aef4c0cdfe9ad8b077161
    bytes: 14967
  - path: nlupp_hotels/fold12.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold12.json
    sha256: f36349037466f2cc01430fef6b39ffadb0d4222396c7beae028cf07f333f897a
    bytes: 15966
  - path: nlupp_hotels/fold13.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold13.json
    sha256: ee9773b91c2e37ea566b4f09687b6951a5c44d36e22292cead93eb221904e06a
    bytes: 16366
  - path: nlupp_hotels/fold14.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold14.json
    sha256: 722562aa47b087cbd432930064da2e080df0ada23000783a9493786125a22dad
    bytes: 16208
  - path: nlupp_hotels/fold15.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold15.json
    sha256: f2d34e8c75d1e49f29b905de61d6690ae6f85f4e040f6f72882e161a09e57c24
    bytes: 16500
  - path: nlupp_hotels/fold16.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold16.json
    sha256: dac95faf7ba946819714ec5e4e3014d0cf3e054634cc10f1ac9f7693a90280cb
    bytes: 15767
  - path: nlupp_hotels/fold17.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold17.json
    sha256: 3e0a95d9c8097d40d8919b5405938c0088a80926d262f03c9234fc93a20a5d33
    bytes: 16600
  - path: nlupp_hotels/fold18.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold18.json
    sha256: 1034017ae94f7eb50ecf2cfb4ef850c53e362506b69b02ee7c99f346eec16437
    bytes: 13819
  - path: nlupp_hotels/fold19.json
    url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/nlupp/data/hotels/fold19.json
    sha256: b0140eecf03dd9e6cb251c1a4b42edff2f4ea2c74079a9988777ee7181ebb3e7
    bytes: 14296
read:  # `slots` is a second annotation, and a row with no intent has no `intents`
  labels: intents
  text: [text]
  ignore: [slots*]
  encoding: utf-8
expected:
  n_samples: 1009
  n_features: 1
  n_labels: 40
  cardinality: 1.5173
