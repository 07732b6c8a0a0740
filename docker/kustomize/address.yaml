# Only the source of a replacement. It is not part of the output.
apiVersion: v1
kind: ConfigMap
metadata:
  name: topicgate-address
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  address: 127.0.0.1:19092
