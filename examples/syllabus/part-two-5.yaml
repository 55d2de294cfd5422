schema: 1
title: Part two homework 5
lessons:
  33-launch-overhead: 40
  40-whole-receiver: 60
