schema: 1
title: Part two homework 1
lessons:
  25-struct-of-arrays: 50
  26-stencil: 50
