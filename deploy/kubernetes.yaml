# Two replicas on a PostgreSQL of yours. docs/deploy.md says how to make the Secret and the ConfigMap named seenit.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: seenit
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0 # GitHub does not retry a delivery
  progressDeadlineSeconds: 2400
  selector:
    matchLabels:
      app.kubernetes.io/name: seenit
  template:
    metadata:
      labels:
        app.kubernetes.io/name: seenit
    spec:
      enableServiceLinks: false # or the Service would set SEENIT_PORT to an address
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: seenit
          image: registry.example.org/seenit:0.1.0 # your build of deploy/Dockerfile
          envFrom:
            - secretRef:
                name: seenit
          env:
            # Named so that a pod does not start without them: it would keep a store and a token of its own.
            - name: SEENIT_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: seenit, key: SEENIT_DATABASE_URL}
            - name: SEENIT_API_TOKEN
              valueFrom:
                secretKeyRef: {name: seenit, key: SEENIT_API_TOKEN}
          ports:
            - name: http
              containerPort: 8000
          # A new pod builds its indexes from the database before it listens.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 360
          # A database outage takes a pod out of the Service, but does not restart it.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"] # until the Service stops sending deliveries
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: home, mountPath: /var/lib/seenit}
            - {name: config, mountPath: /var/lib/seenit/seenit.toml, subPath: seenit.toml}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: config, configMap: {name: seenit}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: seenit
spec:
  selector:
    app.kubernetes.io/name: seenit
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: seenit
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: seenit
