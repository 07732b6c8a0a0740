#include "interceptors/core/cluster.h"

#include "interceptors/kafka/topic_keys.h"

namespace topicgate::policy {
namespace {

const Fact* cluster_at_hand(const Inquiry& inquiry) {
  const auto found = inquiry.facts.find({Need::Kind::cluster_configs});
  return found == inquiry.facts.end() ? nullptr : &found->second;
}

// `read` takes a Profile or a broker's Fact, and gives an optional.
auto first_known(const auto& read, DecisionBuilder& builder, LookUp look_up) {
  auto value = read(builder.options().stated_profile);
  const Profile* own = builder.inquiry().own_profile;
  if (!value.has_value() && own != nullptr) value = read(*own);
  if (value.has_value()) return value;
  if (const Fact* broker = look_up_cluster(builder, look_up)) value = read(*broker);
  return value.has_value() ? value : read(builder.options().saved_profile);
}

struct FlagReader {
  std::optional<bool> operator()(const Profile& profile) const { return profile.*flag; }
  std::optional<bool> operator()(const Fact& broker) const { return flag_of(broker, flag); }
  std::optional<bool> Profile::* flag;
};

struct DefaultReader {
  std::optional<std::string> operator()(const Profile& profile) const {
    const auto found = profile.topic_defaults.find(key);
    return found == profile.topic_defaults.end() ? std::nullopt : std::optional(found->second);
  }
  std::optional<std::string> operator()(const Fact& broker) const {
    return topic_default_of(broker, key);
  }
  std::string_view key;
};

}  // namespace

std::optional<bool> cluster_flag(std::optional<bool> Profile::* flag, DecisionBuilder& builder,
                                 LookUp look_up) {
  return first_known(FlagReader{flag}, builder, look_up);
}

std::optional<std::string> cluster_default(std::string_view key, DecisionBuilder& builder,
                                           LookUp look_up) {
  if (key == keys::diskless) {
    return cluster_flag(&Profile::diskless_by_default, builder, look_up) == true ? "true" : "false";
  }
  const TopicKey* known = find_topic_key(key);
  if (known == nullptr) return std::nullopt;
  if (known->broker_keys.front().name.empty()) return std::string(known->fixed_default);
  return first_known(DefaultReader{key}, builder, look_up);
}

const Fact* look_up_cluster(DecisionBuilder& builder, LookUp look_up) {
  const Profile* own = builder.inquiry().own_profile;
  if (own != nullptr && !own->topic_defaults.empty()) return nullptr;
  if (look_up == LookUp::never) return cluster_at_hand(builder.inquiry());
  return builder.fact({Need::Kind::cluster_configs});
}

void look_up_features(DecisionBuilder& builder) {
  const Profile* own = builder.inquiry().own_profile;
  if (own == nullptr || !own->features) builder.fact({Need::Kind::features});
}

Profile full_profile(DecisionBuilder& builder) {
  look_up_cluster(builder);
  return known_profile(builder.options(), builder.inquiry());
}

Profile known_profile(const Options& options, const Inquiry& inquiry) {
  Profile known = options.stated_profile;
  if (inquiry.own_profile != nullptr) known = merged(std::move(known), *inquiry.own_profile);
  if (const Fact* broker = cluster_at_hand(inquiry)) {
    known = merged(std::move(known), profile_of(*broker));
  }
  const auto levels = inquiry.facts.find({Need::Kind::features});
  if (!known.features && levels != inquiry.facts.end() && levels->second.error_code == 0) {
    known.features = levels->second.features;
  }
  return merged(std::move(known), options.saved_profile);
}

}  // namespace topicgate::policy
