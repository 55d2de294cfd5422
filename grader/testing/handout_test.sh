#!/usr/bin/env bash
# A handout builds and grades by itself, and so does a course with private lessons and tests.
host=$1
# shellcheck source=grader/testing/host_course.sh
source "$(dirname "$0")/host_course.sh"
course=$PWD
expect 0 "the target is 8.00x" "$host/bin/grader" calibrate
expect 0 "1 lesson" "$host/bin/grader" handout "$scratch/hand out"
cd "$scratch/hand out"
expect 0 "01-scale" ./grade list
cp "$host/libexec/kernel-clinic/worker" build/libexec/kernel-clinic/worker
expect 1 "of the 8.00x needed   " build/bin/grader check 1

echo "A kernel that is wrong only where the public tests do not look"
sed 's/scale(args, args.n)/scale(args, args.a == 9 ? 0 : args.n)/' \
  "$course/solutions/01-scale/scale.cu" >lessons/01-scale/scale.cu
expect 0 "Passed" build/bin/grader check 1

mkdir -p private/{lessons,solutions,tests}
cp -r "$course/lessons/01-scale" private/lessons/02-secret
cp -r "$course/solutions/01-scale" private/solutions/02-secret
mv private/solutions/02-secret/{scale,secret}.cu
cat >private/tests/01-scale.cpp <<'END'
TEST_F(Scalars, GainOfNine) {
  const auto x = gpu.input("x", std::vector<float>{1});
  const auto out = gpu.output<float>("out", 1);
  gpu.solve(Args{x, out, 9, 1});
  EXPECT_THAT(out.read(), testing::ElementsAre(9));
}
END
expect 3 "was not built from" build/bin/grader check 1
expect 0 "02-secret" ./grade list
cp "$host/libexec/kernel-clinic/worker" build/libexec/kernel-clinic/worker
expect 1 "GainOfNine" build/bin/grader check 1
expect 0 "Passed" build/bin/grader check 2 --solution
