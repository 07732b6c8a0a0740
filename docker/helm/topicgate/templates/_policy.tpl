{{/*
A map of settings as they were typed, in JSON. Helm reads `off` as false, and numbers as floats,
which are exact only below 2^53.
*/}}
{{- define "topicgate.asTyped" -}}
{{- $settings := deepCopy (. | default dict) }}
{{- range $key, $value := $settings }}
  {{- range kindIs "slice" $value | ternary $value (list $value) }}
    {{- if and (kindIs "float64" .) (ge (maxf . (mulf . -1)) 9007199254740992.0) }}
      {{- fail (print $key ": Helm rounds a number this large; put it in quotes") }}
    {{- end }}
  {{- end }}
  {{- if and (eq $key "dlq.validation") (eq (toJson $value) "false") }}
    {{- $_ := set $settings $key "off" }}
  {{- end }}
{{- end }}
{{- toJson $settings }}
{{- end }}

{{/* The data of every ConfigMap that is mounted at /etc/topicgate/policy. All of it reloads. */}}
{{- define "topicgate.policyFiles" -}}
{{- $policy := include "topicgate.asTyped" .Values.policy | fromJson }}
{{- with .Values.profile }}
  {{- if or (hasKey $policy "cluster.profile") (hasKey $.Values.settings "cluster.profile") }}
    {{- fail "the chart sets cluster.profile from the value profile" }}
  {{- end }}
  {{- $_ := set $policy "cluster.profile" "/etc/topicgate/policy/profile.json" }}
profile.json: {{ toJson . }}
{{- end }}
policy.json: | {{- toPrettyJson $policy | nindent 2 }}
{{- end }}
