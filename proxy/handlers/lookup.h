// Requests of our own, inserted into the caller's connection. They run as the caller, so they
// reveal and change nothing that the caller could not, and serving needs no credentials.
#pragma once

#include <set>

#include "codec/errors.h"
#include "codec/messages/metadata.h"
#include "interceptors/facts.h"
#include "proxy/session/exchange.h"

namespace topicgate {

template <class Body>
Task<typename Body::Reply> ask_in_version(Exchange& exchange, codec::Api api, std::int16_t version,
                                          const Body& body) {
  exchange.state().context.counters.lookups.add();
  const codec::RequestHeader header{
      .api = api, .version = version, .client_id = exchange.client_id()};
  const codec::Bytes request = codec::encode_request(header, body);
  const codec::Bytes reply = co_await exchange.round_trip(request);
  co_return Exchange::decode_reply<typename Body::Reply>(reply, api, version).body;
}

// Yields nothing if the broker has no version of the API that would do.
template <class Body>
Task<std::optional<typename Body::Reply>> ask(Exchange& exchange, codec::Api api,
                                              const Body& body) {
  BrokerVersions& versions = exchange.state().versions;
  if (!versions.known()) {
    const codec::ApiVersionsRequest request;
    versions.learn(co_await ask_in_version(exchange, codec::Api::api_versions, 0, request));
  }
  const std::optional<std::int16_t> version = versions.best(api);
  if (!version) co_return std::nullopt;
  co_return co_await ask_in_version(exchange, api, *version, body);
}

// The live brokers, which the directory learns too.
Task<std::map<std::int32_t, conf::Address>> look_up_brokers(Exchange& exchange);

// Adds an answer, or the reason why there is none, for every need.
Task<> look_up(Exchange& exchange, const std::set<policy::Need>& needs, policy::Facts& facts);

}  // namespace topicgate
