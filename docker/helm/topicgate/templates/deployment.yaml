{{- $secrets := dict }}
{{- range $use, $secret := .Values.tls }}
  {{- with $secret.secretName }}{{ $_ := set $secrets (kebabcase $use) . }}{{ end }}
{{- end }}
{{- with (.Values.upstreamLogin).secretName }}{{ $_ := set $secrets "upstream-login" . }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "topicgate.name" . }}
  labels: {{- include "topicgate.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "topicgate.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "topicgate.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      # A Service with topicgate in its name would otherwise set TOPICGATE_* variables.
      enableServiceLinks: false
      {{- with .Values.drain }}
      terminationGracePeriodSeconds: {{ div (add .delayMs .graceMs .timeoutMs 5999) 1000 }}
      {{- end }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key, $value := pick .Values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with $value }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "topicgate.selector" $ | nindent 14 }}
        {{- end }}
      containers:
        - name: topicgate
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: {{- include "topicgate.arguments" . | nindent 12 }}
          ports:
            - name: bootstrap
              containerPort: {{ include "topicgate.listenPort" . }}
            - name: admin
              containerPort: {{ include "topicgate.adminPort" . }}
          startupProbe:
            httpGet: {path: /livez, port: admin}
            periodSeconds: 1
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /livez, port: admin}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            {{- range prepend (keys $secrets | sortAlpha) "policy" }}
            - name: {{ . }}
              mountPath: /etc/topicgate/{{ . }}
              readOnly: true
            {{- end }}
      volumes:
        - name: policy
          configMap:
            name: {{ include "topicgate.name" . }}
        {{- range $volume, $secret := $secrets }}
        - name: {{ $volume }}
          secret:
            secretName: {{ quote $secret }}
        {{- end }}
