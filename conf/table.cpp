#include "conf/table.h"

#include "conf/sections/sections.h"

namespace topicgate::conf {

std::vector<Setting> rows::join(std::initializer_list<Rows> parts) {
  std::vector<Setting> settings;
  for (const Rows part : parts) settings.insert(settings.end(), part.begin(), part.end());
  return settings;
}

std::span<const Section> sections() {
  static const std::vector<Section> all{
      rows::upstream(), rows::listener(),   rows::profile(), rows::chain(),   rows::dead_letters(),
      rows::rules(),    rows::exemptions(), rows::limits(),  rows::process(),
  };
  return all;
}

}  // namespace topicgate::conf
