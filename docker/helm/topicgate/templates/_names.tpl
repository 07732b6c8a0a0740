{{/* Leaves room for the suffix -admin in a Service's 63 characters. */}}
{{- define "topicgate.name" -}}
{{- $name := .Release.Name }}
{{- if not (contains "topicgate" $name) }}{{ $name = print $name "-topicgate" }}{{ end }}
{{- $name | trunc 57 | trimSuffix "-" }}
{{- end }}

{{- define "topicgate.host" -}}
{{ .Values.advertised.host | default (printf "%s.%s.svc" (include "topicgate.name" .) .Release.Namespace) }}
{{- end }}

{{- define "topicgate.selector" -}}
app.kubernetes.io/name: topicgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "topicgate.labels" -}}
{{ include "topicgate.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the root and the hook's name. The Service must not select a hook's pod. */}}
{{- define "topicgate.hookLabels" -}}
{{- $own := dict "app.kubernetes.io/name" (print "topicgate-" (last .)) }}
{{- merge $own (include "topicgate.labels" (first .) | fromYaml) (first .).Values.podLabels | toYaml }}
{{- end }}
