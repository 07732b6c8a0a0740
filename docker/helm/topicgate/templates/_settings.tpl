{{/* A value as a setting's text. Printed directly, a large number would come out as 6.048e+08. */}}
{{- define "topicgate.text" -}}
{{- if kindIs "slice" . }}
  {{- range $index, $item := . }}{{ if $index }},{{ end }}{{ include "topicgate.text" $item }}{{ end }}
{{- else if kindIs "string" . }}{{ . }}
{{- else }}{{ toJson . }}
{{- end }}
{{- end }}

{{/* The settings that follow from the chart's own values, as YAML. */}}
{{- define "topicgate.derivedSettings" -}}
{{- $tls := .Values.tls }}
{{- if not .Values.bootstrapServers }}
  {{- fail "set bootstrapServers to a list of the cluster's addresses" }}
{{- end }}
{{- if and (eq .Values.routing "sni") (not (and $tls.listener.secretName .Values.advertised.brokerHostPattern)) }}
  {{- fail "routing by sni needs tls.listener.secretName and advertised.brokerHostPattern" }}
{{- end }}
{{- if and (ne $tls.listener.clientAuth "none") (not $tls.listener.secretName) }}
  {{- fail "tls.listener.clientAuth needs tls.listener.secretName" }}
{{- end }}
bootstrap.servers: {{ toJson .Values.bootstrapServers }}
listen: "[::]:{{ include "topicgate.listenPort" . }}"
admin.listen: "[::]:{{ include "topicgate.adminPort" . }}"
advertised.host: {{ include "topicgate.host" . | quote }}
advertised.port: {{ toJson .Values.service.port }}
broker.routing: {{ .Values.routing }}
{{- if eq .Values.routing "port" }}
broker.ids: {{ toJson .Values.brokerIds }}
{{- end }}
{{- with .Values.advertised.brokerHostPattern }}
advertised.broker.host.pattern: {{ quote . }}
{{- end }}
drain.delay.ms: {{ toJson .Values.drain.delayMs }}
drain.grace.ms: {{ toJson .Values.drain.graceMs }}
drain.timeout.ms: {{ toJson .Values.drain.timeoutMs }}
{{- if $tls.listener.secretName }}
listener.ssl.certificate.location: /etc/topicgate/listener/tls.crt
listener.ssl.key.location: /etc/topicgate/listener/tls.key
listener.ssl.client.auth: {{ $tls.listener.clientAuth }}
{{- end }}
{{- if ne $tls.listener.clientAuth "none" }}
listener.ssl.ca.location: /etc/topicgate/listener/ca.crt
{{- end }}
{{- if $tls.upstreamCa.secretName }}
upstream.ssl.ca.location: /etc/topicgate/upstream-ca/{{ $tls.upstreamCa.certificate }}
{{- end }}
{{- if $tls.upstreamClient.secretName }}
upstream.ssl.certificate.location: /etc/topicgate/upstream-client/{{ $tls.upstreamClient.certificate }}
upstream.ssl.key.location: /etc/topicgate/upstream-client/{{ $tls.upstreamClient.key }}
{{- end }}
{{- if (.Values.upstreamLogin).secretName }}
upstream.sasl.password.file: /etc/topicgate/upstream-login/{{ .Values.upstreamLogin.password | default "password" }}
{{- end }}
{{- if .Values.identities }}
upstream.login: mapped
upstream.identities.location: /etc/topicgate/identities
{{- end }}
{{- end }}

{{/* What needs a restart goes on the command line, where a change makes Kubernetes replace pods. */}}
{{- define "topicgate.gatewayOptions" -}}
{{- $derived := include "topicgate.derivedSettings" . | fromYaml }}
{{- range concat (keys .Values.settings) (keys .Values.policy) }}
  {{- if or (hasKey $derived .) (hasSuffix "broker.port.base" .) }}
    {{- fail (print "the chart sets " . " from its other values; see values.yaml") }}
  {{- end }}
{{- end -}}
- --config=/etc/topicgate/policy/policy.json
{{- include "topicgate.overrides" (merge $derived .Values.settings) }}
{{- end }}

{{- define "topicgate.overrides" -}}
{{- range $key, $value := include "topicgate.asTyped" . | fromJson }}
- {{ printf "--override=%s=%s" $key (include "topicgate.text" $value) | quote }}
{{- end }}
{{- end }}
