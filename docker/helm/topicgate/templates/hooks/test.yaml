{{- /* For `helm test`: reaches every broker through the Service, as a client would. */}}
{{- if .Values.replicas }}
{{- $test := .Values.test | default dict }}
{{- $secrets := dict }}
{{- $settings := dict "bootstrap.servers" (print (include "topicgate.host" .) ":" .Values.service.port) }}
{{- if .Values.tls.listener.secretName }}{{ $_ := set $settings "upstream.security.protocol" "SSL" }}{{ end }}
{{- if eq .Values.routing "port" }}{{ $_ := set $settings "broker.ids" .Values.brokerIds }}{{ end }}
{{- range $test.secrets }}{{ $_ := set $secrets (print "secrets/" .) . }}{{ end -}}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "topicgate.name" . }}-test
  labels: {{- include "topicgate.hookLabels" (list . "test") | nindent 4 }}
  annotations:
    {{- with .Values.podAnnotations }}{{ toYaml . | nindent 4 }}{{ end }}
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  {{- include "topicgate.podBasics" . | nindent 2 }}
  containers:
    - name: test
      {{- include "topicgate.containerBasics" . | nindent 6 }}
      args:
        - check
        - --cluster
        {{- include "topicgate.overrides" (mergeOverwrite $settings ($test.settings | default dict)) | trim | nindent 8 }}
      {{- if $secrets }}
      volumeMounts: {{- include "topicgate.mounts" (dict "secrets" $secrets) | trim | nindent 8 }}
  volumes: {{- include "topicgate.volumes" (dict "secrets" $secrets) | trim | nindent 4 }}
      {{- end }}
{{- end }}
