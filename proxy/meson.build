# Each library may use those above it.
subdir('tls')

observe_deps = [codec_dep, conf_dep, fmt_dep, json_dep, threads_dep]
observe_dep = declare_dependency(
  link_with: static_library('observe',
    'observe/json_line.cpp',
    'observe/line_writer.cpp',
    'observe/log.cpp',
    dependencies: observe_deps,
  ),
  dependencies: observe_deps,
)

audit_dep = declare_dependency(
  link_with: static_library('audit',
    'audit/audit.cpp',
    'audit/details.cpp',
    'audit/record.cpp',
    'audit/recorded_items.cpp',
    'audit/secrets.cpp',
    dependencies: observe_dep,
  ),
  dependencies: observe_dep,
)

net_deps = [observe_dep, tls_dep, uv_dep]
net_dep = declare_dependency(
  link_with: static_library('net',
    'net/acceptor.cpp',
    'net/background.cpp',
    'net/buffer.cpp',
    'net/flow.cpp',
    'net/loop.cpp',
    'net/loop_turn.cpp',
    'net/mailbox.cpp',
    'net/proxy_header.cpp',
    'net/pump.cpp',
    'net/resolver.cpp',
    'net/socket.cpp',
    'net/splice_pipe.cpp',
    'net/stream.cpp',
    'net/tls_channel.cpp',
    dependencies: net_deps,
  ),
  dependencies: net_deps,
)

subdir('auth')
subdir('client')
subdir('credentials')

session_deps = [audit_dep, credentials_dep]
session_dep = declare_dependency(
  link_with: static_library('session',
    'cluster/dialer.cpp',
    'cluster/directory.cpp',
    'cluster/discovery.cpp',
    'cluster/own_ports.cpp',
    'cluster/own_dlq_reader.cpp',
    'cluster/own_profile.cpp',
    'cluster/server_checks.cpp',
    'handlers/alter_configs.cpp',
    'handlers/api_versions.cpp',
    'handlers/apis.cpp',
    'handlers/auto_create.cpp',
    'handlers/confirm_broker.cpp',
    'handlers/create_partitions.cpp',
    'handlers/create_topics.cpp',
    'handlers/delete_records.cpp',
    'handlers/delete_topics.cpp',
    'handlers/describe_configs.cpp',
    'handlers/dlq_lookup.cpp',
    'handlers/envelope.cpp',
    'handlers/find_coordinator.cpp',
    'handlers/lent_login.cpp',
    'handlers/lent_refusals.cpp',
    'handlers/lookup.cpp',
    'handlers/metadata.cpp',
    'handlers/own_creation.cpp',
    'handlers/reassignments.cpp',
    'handlers/recorded_requests.cpp',
    'handlers/refused_names.cpp',
    'handlers/review.cpp',
    'handlers/sasl.cpp',
    'handlers/streams.cpp',
    'handlers/streams_topology.cpp',
    'handlers/unjudged.cpp',
    'handlers/update_features.cpp',
    'memory/account.cpp',
    'session/exchange.cpp',
    'session/exchange_resources.cpp',
    'session/login.cpp',
    'session/reply_framer.cpp',
    'session/request_framer.cpp',
    'session/session.cpp',
    'session/versions.cpp',
    'session/zone.cpp',
    dependencies: session_deps,
  ),
  dependencies: session_deps,
)

server_deps = [http_dep, prometheus_dep, session_dep]
server_dep = declare_dependency(
  link_with: static_library('server',
    'admin/admin_server.cpp',
    'admin/header_skipper.cpp',
    'admin/metrics.cpp',
    'server/address_quota.cpp',
    'server/advertiser.cpp',
    'server/connection.cpp',
    'server/connection_deadlines.cpp',
    'server/connection_identity.cpp',
    'server/connection_setup.cpp',
    'server/cpu_quota.cpp',
    'server/listeners.cpp',
    'server/reloader.cpp',
    'server/resources.cpp',
    'server/runtime.cpp',
    'server/serve.cpp',
    'server/server.cpp',
    'server/worker.cpp',
    dependencies: server_deps,
  ),
  dependencies: server_deps,
)

subdir('cli')
