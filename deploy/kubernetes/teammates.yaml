# The teammates. They wait for two Secrets, which docs/deploy.md shows how to fill.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: muster-teammate
spec:
  replicas: 4
  selector:
    matchLabels: {app.kubernetes.io/name: muster-teammate}
  template:
    metadata:
      labels: {app.kubernetes.io/name: muster-teammate}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60 # to save unfinished work
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: teammate
          image: muster
          args: [muster-teammate, --idle-timeout, "0", --invite-file, /invites/teammate/invite]
          envFrom:
            - secretRef: {name: muster-model}
          resources:
            requests: {cpu: 250m, memory: 512Mi} # for the project's builds; Muster needs little
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: invite, mountPath: /invites/teammate, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - {name: invite, secret: {secretName: muster-invite}}
        - {name: data, emptyDir: {}}
