// How a row of the table says where its value goes.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <type_traits>

#include "conf/settings.h"
#include "conf/table.h"
#include "conf/text.h"
#include "conf/value.h"
#include "interceptors/model/options.h"

namespace topicgate::conf {

// What the rows fill in.
struct Target {
  Settings settings;
  policy::Options options;
};

// One setting's value, written or default. A setting that is not set is not stored.
struct Given {
  const Setting& setting;
  const Value& value;
  bool is_default = false;
  std::size_t member = 0;      // the position of NAME in its group's list
  std::string_view topic_key;  // what stands for KEY
};

namespace detail {

// A choice becomes its position: an enum lists its enumerators in the order of the row's choices,
// and a bool is true for the second of two.
inline std::int64_t number_of(const Given& given) {
  if (given.setting.type.kind == Kind::boolean) return std::get<bool>(given.value) ? 1 : 0;
  if (given.setting.type.kind != Kind::choice) return std::get<std::int64_t>(given.value);
  const Strings choices = split_list(given.setting.type.choices);
  return std::ranges::find(choices, std::get<std::string>(given.value)) - choices.begin();
}

template <typename T>
concept Group = requires(T members) { members.front().name; };

template <typename T>
T convert(const Given& given) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T> || std::is_same_v<T, Milliseconds>) {
    return static_cast<T>(number_of(given));
  } else if constexpr (Group<T>) {
    T members;
    for (const std::string& name : std::get<Strings>(given.value))
      members.emplace_back().name = name;
    return members;
  } else {
    return std::get<T>(given.value);
  }
}

template <typename T>
void assign(T& field, const Given& given) {
  field = convert<T>(given);
}
template <typename T>
void assign(std::optional<T>& field, const Given& given) {
  field = convert<T>(given);
}
template <typename T, typename Less>
void assign(std::map<std::string, T, Less>& field, const Given& given) {
  field.insert_or_assign(std::string(given.topic_key), convert<T>(given));
}

template <auto Member, auto... Rest, typename Owner>
void descend(Owner& owner, const Given& given) {
  auto& field = owner.*Member;
  if constexpr (sizeof...(Rest) == 0) {
    assign(field, given);
  } else if constexpr (Group<decltype(field)>) {
    descend<Rest...>(field.at(given.member), given);
  } else {
    descend<Rest...>(field, given);
  }
}

}  // namespace detail

// Stores the value in the field at the end of a path of members, which starts at Settings or at
// policy::Options. A path through a group's vector takes the member NAME, and a map is set at KEY.
template <auto First, auto... Rest>
void into(Target& target, const Given& given) {
  if constexpr (std::is_invocable_v<decltype(First), Settings&>) {
    detail::descend<First, Rest...>(target.settings, given);
  } else {
    detail::descend<First, Rest...>(target.options, given);
  }
}

// Stores the value only if the operator set it, and not if it is the row's default.
template <auto Store>
void if_written(Target& target, const Given& given) {
  if (!given.is_default) Store(target, given);
}

}  // namespace topicgate::conf
