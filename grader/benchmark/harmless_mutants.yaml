# Mutants that `grader-benchmark mutants` may find right, because they are right for every input
# that their lesson.h allows. The reasons are model-labelled.
#
# `line` becomes `becomes`, and `after` is the line of code before it. The command prints these
# fields for each survivor that is not listed here.
