# The broker: one pod, with its state on a volume. docs/deploy.md has the steps.
apiVersion: v1
kind: Service
metadata:
  name: muster-broker
spec:
  selector: {app.kubernetes.io/name: muster-broker}
  ports:
    - {name: requests, port: 7420}
    - {name: events, port: 7421}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: muster-broker
spec:
  serviceName: muster-broker
  replicas: 1 # a second would be a second team
  selector:
    matchLabels: {app.kubernetes.io/name: muster-broker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: muster-broker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: broker
          image: muster
          args: [muster-broker, --listen, "tcp://0.0.0.0:7420", --advertise, muster-broker]
          ports:
            - {name: requests, containerPort: 7420}
            - {name: events, containerPort: 7421}
          readinessProbe:
            tcpSocket: {port: requests}
            periodSeconds: 2
          resources:
            requests: {cpu: 100m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
