"""The graph's columnar snapshot: arrays that are read in place, so that processes can share them.

`layout` is the byte format. `tables` and `facts` make and read the arrays, for `Graph`'s indexes.
"""
