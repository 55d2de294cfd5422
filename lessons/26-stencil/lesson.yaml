title: Stencil
points: 10
part: 2
threshold: 1.3
credit_from: 1.15
bottleneck: [no_reuse]
tempting_variants: [column_without_reuse.cu, shared_tile.cu]
hints:
  - Take two cells that are next to each other along z. How many of their 27 inputs are the same?
    Who could keep those values, at no cost to L1?
  - Only a register can be read without a load, and it belongs to one thread. So a thread must
    compute several neighbouring cells. Keep the lanes side by side along x, and let each walk along
    z.
  - Give each thread a column of 8 cells, and an array window[3][3][3]. Load two planes of 3 x 3
    before the loop. For each cell, load the third, compute and store the sum, and move the planes
    back by one. Stop at nz, which may come in the middle of a column.
