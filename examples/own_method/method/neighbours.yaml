# tverskyml run --config-dir examples/own_method experiment=quick 'methods=[proposed,br,neighbours]'
_target_: neighbours.NeighbourVote
n_neighbors: 25
