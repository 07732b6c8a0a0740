{{- if .Values.serviceMonitor.enabled -}}
# A Service of its own keeps the admin port off the clients' load balancer.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "topicgate.name" . }}-admin
  labels:
    {{- include "topicgate.labels" . | nindent 4 }}
    app.kubernetes.io/component: admin
spec:
  clusterIP: None
  selector: {{- include "topicgate.selector" . | nindent 4 }}
  ports:
    - name: admin
      port: {{ include "topicgate.adminPort" . }}
      targetPort: admin
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "topicgate.name" . }}
  labels: {{- merge (include "topicgate.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "topicgate.selector" . | nindent 6 }}
      app.kubernetes.io/component: admin
  endpoints:
    - port: admin
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
