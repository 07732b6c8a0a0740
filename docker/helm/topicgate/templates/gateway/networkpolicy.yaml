{{- if .Values.networkPolicy.enabled -}}
{{- $first := include "topicgate.listenPort" . }}
{{- $count := include "topicgate.clientPorts" . | fromJsonArray | len -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "topicgate.name" . }}
  labels: {{- include "topicgate.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "topicgate.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- /* A rule with an empty `from` would admit everyone. */}}
  {{- if or .Values.networkPolicy.clients .Values.networkPolicy.monitors }}
  ingress:
  {{- end }}
    {{- with .Values.networkPolicy.clients }}
    - from: {{- toYaml . | nindent 8 }}
      ports:
        {{- range until $count }}
        - port: {{ add $first . }}
        {{- end }}
    {{- end }}
    {{- with .Values.networkPolicy.monitors }}
    - from: {{- toYaml . | nindent 8 }}
      ports:
        - port: admin
    {{- end }}
{{- end }}
