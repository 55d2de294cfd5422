schema: 1
title: Part two homework 6
lessons:
  35-matmul: 50
  36-async-copies: 50
