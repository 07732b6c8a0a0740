apiVersion: v1
kind: Service
metadata:
  name: {{ include "topicgate.name" . }}
  labels: {{- include "topicgate.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  {{- with .Values.service.loadBalancerSourceRanges }}
  loadBalancerSourceRanges: {{ toJson . }}
  {{- end }}
  selector: {{- include "topicgate.selector" . | nindent 4 }}
  ports:
    {{- range $offset, $name := include "topicgate.clientPorts" . | fromJsonArray }}
    - name: {{ $name }}
      port: {{ add $.Values.service.port $offset }}
      targetPort: {{ add (include "topicgate.listenPort" $) $offset }}
    {{- end }}
