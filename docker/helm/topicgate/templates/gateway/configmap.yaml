apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "topicgate.name" . }}
  labels: {{- include "topicgate.labels" . | nindent 4 }}
data: {{- include "topicgate.policyFiles" . | trim | nindent 2 }}
