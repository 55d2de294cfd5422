#include "profile/kernel_name.h"

#include <array>

#include "support/demangle.h"
#include "support/text.h"

namespace clinic {

std::string short_name_of(const std::string& symbol) {
  const std::string name = demangled(symbol);
  return name == symbol ? name : without_signature(name);
}

std::string without_signature(std::string name) {
  name = replace_all(name, "(anonymous namespace)::", "");
  // The parameters are the last brackets, and may hold brackets of their own.
  for (std::size_t depth = 0; name.ends_with(')') || (depth > 0 && !name.empty());) {
    const char last = name.back();
    name.pop_back();
    if (last == ')') ++depth;
    if (last == '(' && --depth == 0) break;
  }
  return name.starts_with("void ") ? name.substr(5) : name;
}

std::string library_of(const std::string& name) {
  constexpr std::array<std::pair<std::string_view, const char*>, 16> kMarks{{
      {"at::", "PyTorch"},
      {"pytorch_", "PyTorch"},
      {"cudnn", "cuDNN"},
      {"cublas", "cuBLAS"},
      {"nvjet_", "cuBLAS"},
      {"turing_", "cuBLAS or cuDNN"},
      {"volta_", "cuBLAS or cuDNN"},
      {"ampere_", "cuBLAS or cuDNN"},
      {"sm80_xmma", "cuBLAS or cuDNN"},
      {"sm90_xmma", "cuBLAS or cuDNN"},
      {"cutlass", "CUTLASS"},
      {"cusparse", "cuSPARSE"},
      {"cub::", "CUB"},
      {"thrust::", "Thrust"},
      {"cupy_", "CuPy"},
      {"nccl", "NCCL"},
  }};
  for (const auto& [mark, library] : kMarks) {
    if (name.starts_with(mark)) return library;
  }
  return {};
}

}  // namespace clinic
