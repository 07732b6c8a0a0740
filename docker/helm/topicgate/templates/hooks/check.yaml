{{- /*
Runs `topicgate check` with the new image and values before Helm changes anything. A first install
has no pods to protect, and the Secrets may not exist yet.
*/}}
{{- if ne (toJson (.Values.upgradeCheck).enabled) "false" }}
{{- $name := print (include "topicgate.name" .) "-check" }}
{{- $files := dict "configMap" $name "secrets" (include "topicgate.secrets" . | fromJson) -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "topicgate.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data: {{- include "topicgate.policyFiles" . | trim | nindent 2 }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  labels: {{- include "topicgate.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  template:
    metadata:
      labels: {{- include "topicgate.hookLabels" (list . "check") | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- include "topicgate.podBasics" . | nindent 6 }}
      containers:
        - name: gateway
          {{- include "topicgate.containerBasics" . | nindent 10 }}
          args:
            - check
            {{- include "topicgate.gatewayOptions" . | nindent 12 }}
          volumeMounts: {{- include "topicgate.mounts" $files | trim | nindent 12 }}
        {{- /* The sidecars' Secrets are in other namespaces, out of this pod's reach. */}}
        {{- if and (.Values.injection).enabled (not .Values.injection.secrets) }}
        - name: sidecar
          {{- include "topicgate.containerBasics" . | nindent 10 }}
          args:
            - check
            {{- include "topicgate.sidecarOptions" . | nindent 12 }}
          volumeMounts: {{- include "topicgate.mounts" (dict "configMap" $name "secrets" dict) | trim | nindent 12 }}
        {{- end }}
      volumes: {{- include "topicgate.volumes" $files | trim | nindent 8 }}
{{- end }}
