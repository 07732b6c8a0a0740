{{- /* A pod can mount only a ConfigMap of its own namespace, so each one gets a copy. */}}
{{- if (.Values.injection).enabled }}
{{- range append .Values.injection.namespaces .Release.Namespace | uniq }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "topicgate.sidecarConfigMap" $ }}
  namespace: {{ quote . }}
  labels: {{- include "topicgate.labels" $ | nindent 4 }}
data: {{- include "topicgate.policyFiles" $ | trim | nindent 2 }}
{{- end }}
{{- end }}
