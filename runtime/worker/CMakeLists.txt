tenon_add_layer(worker tenon_kernel)
