# Boost.Beast takes long to compile, so it stays out of the unity build of the rest.
http_client_lib = static_library('http_client', 'http.cpp', dependencies: [boost_dep, client_dep])

credentials_lib = static_library('credentials',
  'aws.cpp',
  'identities.cpp',
  'keeper.cpp',
  'oauth.cpp',
  'source.cpp',
  cpp_args: '-DBOOST_BIND_GLOBAL_PLACEHOLDERS',  # or Boost.PropertyTree warns about itself
  link_with: http_client_lib,
  dependencies: [boost_dep, client_dep],
)

credentials_dep = declare_dependency(link_with: credentials_lib, dependencies: client_dep)
