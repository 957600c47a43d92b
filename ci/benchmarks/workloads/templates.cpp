// Usage: templates [ROUNDS]. Slow to compile, and nearly all of its code is inlined.

#include <algorithm>
#include <map>
#include <regex>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  const std::regex pattern("1(2|3)*[0-9]+");
  unsigned state = 1;
  size_t matches = 0;
  for (int round = argc > 1 ? std::stoi(argv[1]) : 100; round > 0; --round) {
    std::vector<std::string> words(40000);
    std::map<std::string, int> counts;
    for (std::string& word : words) {
      state = state * 1664525 + 1013904223;
      ++counts[word = std::to_string(state % 9973)];
    }
    std::sort(words.begin(), words.end(), std::greater<>());
    for (const auto& entry : counts) matches += std::regex_match(entry.first, pattern) ? 1 : 0;
  }
  return matches > 0 ? 0 : 1;
}
