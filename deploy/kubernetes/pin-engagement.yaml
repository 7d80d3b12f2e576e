# Change the image, and the Ingress's class, host and TLS secret. docs/deploying.md has the commands.
# Where an upgrade step says to stop the old instances, scale to zero before you apply the new image.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pin-engagement
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: pin-engagement}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pin-engagement}
    spec:
      automountServiceAccountToken: false
      # The pause before SIGTERM takes 10 s, and the service stops within another 10 s.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: pin-engagement}
      containers:
        - name: pin-engagement
          image: registry.example.com/pin-engagement:0.4.0
          args: [serve]
          envFrom:
            - secretRef: {name: pin-engagement}
          env:
            - {name: PIN_LISTEN, value: "0.0.0.0:8080"}
            - {name: PIN_ADMIN_LISTEN, value: "0.0.0.0:9464"}
            - {name: PIN_LOG_FORMAT, value: json}
          ports:
            - {name: api, containerPort: 8080}
            - {name: admin, containerPort: 9464}
          # It answers from the start, so a long migration needs no startup probe.
          livenessProbe:
            httpGet: {path: /health/live, port: admin}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /health/ready, port: admin}
            periodSeconds: 5
            timeoutSeconds: 5
          # The ports close at SIGTERM. By the end of this pause, the load balancers have stopped using them.
          lifecycle:
            preStop:
              sleep: {seconds: 10}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: files, mountPath: /etc/pin-engagement, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        # The export of a person is collected in a temporary file.
        - {name: tmp, emptyDir: {}}
        # It holds the files that settings name, such as kafka.properties and ca.pem.
        - name: files
          secret: {secretName: pin-engagement-files, optional: true}
---
apiVersion: v1
kind: Service
metadata:
  name: pin-engagement
spec:
  selector: {app.kubernetes.io/name: pin-engagement}
  ports:
    - {name: api, port: 80, targetPort: api}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pin-engagement
spec:
  maxUnavailable: 1
  # No pod is ready while PostgreSQL is unreachable, and that must not block the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: pin-engagement}
---
# Only what a browser needs is public. Your other services call the Service.
# Some of these paths hold the code of a link, so turn your controller's access log off for this Ingress.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: pin-engagement
spec:
  ingressClassName: example
  tls:
    - {hosts: [api.example.com], secretName: pin-engagement-tls}
  rules:
    - host: api.example.com
      http:
        paths:
          - path: /api/user-activity
            pathType: Prefix
            backend: {service: {name: pin-engagement, port: {name: api}}}
          - path: /api/selections
            pathType: Prefix
            backend: {service: {name: pin-engagement, port: {name: api}}}
          # Some controllers refuse a dot in a path of the other types.
          - path: /track-view.js
            pathType: ImplementationSpecific
            backend: {service: {name: pin-engagement, port: {name: api}}}
