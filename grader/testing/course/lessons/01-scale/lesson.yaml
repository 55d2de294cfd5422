title: Scale
points: 10
threshold: 8
