repo:
  namespace: voroflip
  api: v2.0
