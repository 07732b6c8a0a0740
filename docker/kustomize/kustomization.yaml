# Adds topicgate as a native sidecar to each Deployment, StatefulSet, DaemonSet and Job that has the
# label topicgate/inject: "true".
# Your kustomization supplies the ConfigMap `topicgate`, with the key topicgate.properties.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - address.yaml

patches:
  - path: sidecar.yaml
    target:
      kind: Deployment|StatefulSet|DaemonSet|Job
      labelSelector: topicgate/inject=true

replacements:
  - source: {kind: ConfigMap, name: topicgate-address, fieldPath: data.address}
    targets:
      # Unlike a patch's target, `select` takes no regex.
      - select: {kind: Deployment, labelSelector: topicgate/inject=true}
        fieldPaths: &variables
          - spec.template.spec.containers.*.env.[name=KAFKA_BOOTSTRAP_SERVERS].value
        options: {create: true}
      - select: {kind: StatefulSet, labelSelector: topicgate/inject=true}
        fieldPaths: *variables
        options: {create: true}
      - select: {kind: DaemonSet, labelSelector: topicgate/inject=true}
        fieldPaths: *variables
        options: {create: true}
      - select: {kind: Job, labelSelector: topicgate/inject=true}
        fieldPaths: *variables
        options: {create: true}
