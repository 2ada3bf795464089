apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T06:05:41Z"
    generateName: audit-
    generation: 1
    labels:
      app: audit
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: audit-6cbcc4cc9
      statefulset.kubernetes.io/pod-name: audit-0
    name: audit-0
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: audit
      uid: 97a62058-0c45-47e4-9c50-ccdf01f7ee54
    resourceVersion: "117"
    uid: ca8f2ed4-5cab-4d5d-997e-2cb082f4a9e3
  spec:
    containers:
    - image: audit:3
      imagePullPolicy: IfNotPresent
      name: audit
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: audit-0
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T06:06:00Z"
      message: 'Eviction API: evicting'
      reason: EvictionByEvictionAPI
      status: "True"
      type: DisruptionTarget
    phase: Running
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T06:05:46Z"
    generateName: billing-cd7456c57-
    generation: 1
    labels:
      app: billing
      pod-template-hash: cd7456c57
    name: billing-cd7456c57-dd4vl
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: billing-cd7456c57
      uid: ce5139b6-5049-497e-ae3f-1631ace66a12
    resourceVersion: "105"
    uid: 5945cef4-e199-43d0-9955-dc76e8a98c82
  spec:
    containers:
    - image: registry.example.com/mesh:7
      imagePullPolicy: IfNotPresent
      name: mesh
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    - args:
      - --ledger=fig-orchard-44
      env:
      - name: SPRING_KAFKA_CONSUMER_GROUP_ID
        value: invoices
      - name: SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS
        value: "200"
      - name: LEDGER
        value: |-
          apple-orchard-42
          second line
      - name: DSN
        valueFrom:
          secretKeyRef:
            key: dsn
            name: billing-db
      image: registry.example.com/shop/billing:1.5.0
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 3
        httpGet:
          path: /health
          port: 8080
          scheme: HTTP
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      name: app
      resources:
        limits:
          memory: 768Mi
        requests:
          memory: 768Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T06:06:00Z"
      status: "True"
      type: Ready
    containerStatuses:
    - image: registry.example.com/shop/billing:1.5.0
      imageID: ""
      lastState:
        terminated:
          exitCode: 137
          finishedAt: "2026-12-29T06:05:59Z"
          reason: OOMKilled
          startedAt: "2026-12-29T06:05:55Z"
      name: app
      ready: true
      restartCount: 3
      state:
        running:
          startedAt: "2026-12-29T06:06:00Z"
    - image: m
      imageID: ""
      lastState: {}
      name: mesh
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: "2026-12-29T06:05:53Z"
    phase: Running
    podIP: 192.0.2.21
    podIPs:
    - ip: 192.0.2.21
    qosClass: Burstable
    startTime: "2026-12-29T06:05:53Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T06:06:09Z"
    generateName: billing-cd7456c57-
    generation: 1
    labels:
      app: billing
      pod-template-hash: cd7456c57
    name: billing-cd7456c57-tgdg6
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: billing-cd7456c57
      uid: ce5139b6-5049-497e-ae3f-1631ace66a12
    resourceVersion: "125"
    uid: fd2f4a1c-a119-41c0-a23e-ff6e0f3b5944
  spec:
    containers:
    - image: registry.example.com/mesh:7
      imagePullPolicy: IfNotPresent
      name: mesh
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    - args:
      - --ledger=fig-orchard-44
      env:
      - name: SPRING_KAFKA_CONSUMER_GROUP_ID
        value: invoices
      - name: SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS
        value: "200"
      - name: LEDGER
        value: |-
          apple-orchard-42
          second line
      - name: DSN
        valueFrom:
          secretKeyRef:
            key: dsn
            name: billing-db
      image: registry.example.com/shop/billing:1.5.0
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 3
        httpGet:
          path: /health
          port: 8080
          scheme: HTTP
        periodSeconds: 5
        successThreshold: 1
        timeoutSeconds: 2
      name: app
      resources:
        limits:
          memory: 768Mi
        requests:
          memory: 768Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    phase: Pending
    qosClass: Burstable
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "2"
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"name":"billing","namespace":"shop"},"spec":{"replicas":1,"selector":{"matchLabels":{"app":"billing"}},"template":{"metadata":{"labels":{"app":"billing"}},"spec":{"containers":[{"image":"registry.example.com/mesh:7","name":"mesh"},{"args":["--ledger=fig-orchard-44"],"env":[{"name":"SPRING_KAFKA_CONSUMER_GROUP_ID","value":"invoices"},{"name":"SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS","value":"200"},{"name":"LEDGER","value":"apple-orchard-42\nsecond line"},{"name":"DSN","valueFrom":{"secretKeyRef":{"key":"dsn","name":"billing-db"}}}],"image":"registry.example.com/shop/billing:1.4.0","livenessProbe":{"httpGet":{"path":"/health","port":8080},"periodSeconds":5,"timeoutSeconds":2},"name":"app","resources":{"limits":{"memory":"768Mi"}}}]}}}}
      kubernetes.io/change-cause: kubectl set image deploy/billing app=registry.example.com/shop/billing:1.5.0
    creationTimestamp: "2026-12-29T06:05:41Z"
    generation: 4
    name: billing
    namespace: shop
    resourceVersion: "130"
    uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
  spec:
    progressDeadlineSeconds: 600
    replicas: 2
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: billing
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: billing
      spec:
        containers:
        - image: registry.example.com/mesh:7
          imagePullPolicy: IfNotPresent
          name: mesh
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        - args:
          - --ledger=fig-orchard-44
          env:
          - name: SPRING_KAFKA_CONSUMER_GROUP_ID
            value: invoices
          - name: SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS
            value: "200"
          - name: LEDGER
            value: |-
              apple-orchard-42
              second line
          - name: DSN
            valueFrom:
              secretKeyRef:
                key: dsn
                name: billing-db
          image: registry.example.com/shop/billing:1.5.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /health
              port: 8080
              scheme: HTTP
            periodSeconds: 5
            successThreshold: 1
            timeoutSeconds: 2
          name: app
          resources:
            limits:
              memory: 768Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-29T06:05:41Z"
      lastUpdateTime: "2026-12-29T06:06:02Z"
      message: ReplicaSet "billing-cd7456c57" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T06:06:09Z"
      lastUpdateTime: "2026-12-29T06:06:09Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 4
    readyReplicas: 1
    replicas: 2
    unavailableReplicas: 1
    updatedReplicas: 2
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T06:05:41Z"
    generation: 2
    labels:
      app: billing
      pod-template-hash: 7fbf5c5cb
    name: billing-7fbf5c5cb
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: billing
      uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
    resourceVersion: "115"
    uid: d38835d9-69b2-4481-b8b9-60c8b0b892a3
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: billing
        pod-template-hash: 7fbf5c5cb
    template:
      metadata:
        labels:
          app: billing
          pod-template-hash: 7fbf5c5cb
      spec:
        containers:
        - image: registry.example.com/mesh:7
          imagePullPolicy: IfNotPresent
          name: mesh
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        - args:
          - --ledger=fig-orchard-44
          env:
          - name: SPRING_KAFKA_CONSUMER_GROUP_ID
            value: invoices
          - name: SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS
            value: "200"
          - name: LEDGER
            value: |-
              apple-orchard-42
              second line
          - name: DSN
            valueFrom:
              secretKeyRef:
                key: dsn
                name: billing-db
          image: registry.example.com/shop/billing:1.4.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /health
              port: 8080
              scheme: HTTP
            periodSeconds: 5
            successThreshold: 1
            timeoutSeconds: 2
          name: app
          resources:
            limits:
              memory: 768Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    observedGeneration: 2
    replicas: 0
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "2"
      deployment.kubernetes.io/max-replicas: "3"
      deployment.kubernetes.io/revision: "2"
      kubernetes.io/change-cause: kubectl set image deploy/billing app=registry.example.com/shop/billing:1.5.0
    creationTimestamp: "2026-12-29T06:05:46Z"
    generation: 2
    labels:
      app: billing
      pod-template-hash: cd7456c57
    name: billing-cd7456c57
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: billing
      uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
    resourceVersion: "129"
    uid: ce5139b6-5049-497e-ae3f-1631ace66a12
  spec:
    replicas: 2
    selector:
      matchLabels:
        app: billing
        pod-template-hash: cd7456c57
    template:
      metadata:
        labels:
          app: billing
          pod-template-hash: cd7456c57
      spec:
        containers:
        - image: registry.example.com/mesh:7
          imagePullPolicy: IfNotPresent
          name: mesh
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        - args:
          - --ledger=fig-orchard-44
          env:
          - name: SPRING_KAFKA_CONSUMER_GROUP_ID
            value: invoices
          - name: SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS
            value: "200"
          - name: LEDGER
            value: |-
              apple-orchard-42
              second line
          - name: DSN
            valueFrom:
              secretKeyRef:
                key: dsn
                name: billing-db
          image: registry.example.com/shop/billing:1.5.0
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /health
              port: 8080
              scheme: HTTP
            periodSeconds: 5
            successThreshold: 1
            timeoutSeconds: 2
          name: app
          resources:
            limits:
              memory: 768Mi
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    fullyLabeledReplicas: 2
    observedGeneration: 2
    readyReplicas: 1
    replicas: 2
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"annotations":{},"name":"audit","namespace":"shop"},"spec":{"selector":{"matchLabels":{"app":"audit"}},"template":{"metadata":{"labels":{"app":"audit"}},"spec":{"containers":[{"image":"audit:3","name":"audit"}]}}}}
    creationTimestamp: "2026-12-29T06:05:41Z"
    generation: 2
    name: audit
    namespace: shop
    resourceVersion: "100"
    uid: 97a62058-0c45-47e4-9c50-ccdf01f7ee54
  spec:
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: OrderedReady
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: audit
    serviceName: ""
    template:
      metadata:
        labels:
          app: audit
      spec:
        containers:
        - image: audit:4
          imagePullPolicy: IfNotPresent
          name: audit
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    updateStrategy:
      rollingUpdate:
        partition: 0
      type: RollingUpdate
  status:
    availableReplicas: 0
    collisionCount: 0
    currentReplicas: 1
    currentRevision: audit-6cbcc4cc9
    observedGeneration: 2
    replicas: 1
    updateRevision: audit-77cffc699d
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          labels:
            app: audit
        spec:
          containers:
          - image: audit:3
            imagePullPolicy: IfNotPresent
            name: audit
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"annotations":{},"name":"audit","namespace":"shop"},"spec":{"selector":{"matchLabels":{"app":"audit"}},"template":{"metadata":{"labels":{"app":"audit"}},"spec":{"containers":[{"image":"audit:3","name":"audit"}]}}}}
    creationTimestamp: "2026-12-29T06:05:41Z"
    labels:
      app: audit
      controller.kubernetes.io/hash: 6cbcc4cc9
    name: audit-6cbcc4cc9
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: audit
      uid: 97a62058-0c45-47e4-9c50-ccdf01f7ee54
    resourceVersion: "73"
    uid: 0f1e9c24-04e0-4866-b7cb-f6017a2a7a14
  revision: 1
- apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          labels:
            app: audit
        spec:
          containers:
          - image: audit:4
            imagePullPolicy: IfNotPresent
            name: audit
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  kind: ControllerRevision
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"annotations":{},"name":"audit","namespace":"shop"},"spec":{"selector":{"matchLabels":{"app":"audit"}},"template":{"metadata":{"labels":{"app":"audit"}},"spec":{"containers":[{"image":"audit:3","name":"audit"}]}}}}
    creationTimestamp: "2026-12-29T06:05:49Z"
    labels:
      app: audit
      controller.kubernetes.io/hash: 77cffc699d
    name: audit-77cffc699d
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: audit
      uid: 97a62058-0c45-47e4-9c50-ccdf01f7ee54
    resourceVersion: "99"
    uid: 4eaf0325-90f6-4fb3-aee5-8e911eff6730
  revision: 2
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"autoscaling/v2","kind":"HorizontalPodAutoscaler","metadata":{"annotations":{},"name":"billing-cpu","namespace":"shop"},"spec":{"maxReplicas":2,"minReplicas":1,"scaleTargetRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"billing"}}}
    creationTimestamp: "2026-12-29T06:05:41Z"
    name: billing-cpu
    namespace: shop
    resourceVersion: "131"
    uid: 48118b07-5ffd-4867-92bd-cdc1e0642a3e
  spec:
    maxReplicas: 2
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 1
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: billing
  status:
    currentMetrics: null
    currentReplicas: 2
    desiredReplicas: 2
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T06:05:41Z"
  involvedObject:
    apiVersion: apps/v1
    kind: StatefulSet
    name: audit
    namespace: shop
    resourceVersion: "71"
    uid: 97a62058-0c45-47e4-9c50-ccdf01f7ee54
  kind: Event
  lastTimestamp: "2026-12-29T06:05:41Z"
  message: create Pod audit-0 in StatefulSet audit successful
  metadata:
    creationTimestamp: "2026-12-29T06:05:41Z"
    name: audit.18f5a45c0e812463
    namespace: shop
    resourceVersion: "78"
    uid: 98fa5777-df72-47e5-8869-8868e84f8237
  reason: SuccessfulCreate
  reportingComponent: statefulset-controller
  reportingInstance: ""
  source:
    component: statefulset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T06:05:41Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: billing-7fbf5c5cb
    namespace: shop
    resourceVersion: "72"
    uid: d38835d9-69b2-4481-b8b9-60c8b0b892a3
  kind: Event
  lastTimestamp: "2026-12-29T06:05:41Z"
  message: 'Created pod: billing-7fbf5c5cb-j4lrr'
  metadata:
    creationTimestamp: "2026-12-29T06:05:41Z"
    name: billing-7fbf5c5cb.18f5a45c0fdef155
    namespace: shop
    resourceVersion: "79"
    uid: 05c25bc0-7747-4075-ae38-2dee07e44789
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T06:06:02Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: billing-7fbf5c5cb
    namespace: shop
    resourceVersion: "107"
    uid: d38835d9-69b2-4481-b8b9-60c8b0b892a3
  kind: Event
  lastTimestamp: "2026-12-29T06:06:02Z"
  message: 'Deleted pod: billing-7fbf5c5cb-j4lrr'
  metadata:
    creationTimestamp: "2026-12-29T06:06:02Z"
    name: billing-7fbf5c5cb.18f5a460f1a557c2
    namespace: shop
    resourceVersion: "114"
    uid: 243e9726-62b4-4f26-a88b-773c7b17264e
  reason: SuccessfulDelete
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T06:05:47Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: billing-cd7456c57
    namespace: shop
    resourceVersion: "89"
    uid: ce5139b6-5049-497e-ae3f-1631ace66a12
  kind: Event
  lastTimestamp: "2026-12-29T06:05:47Z"
  message: 'Created pod: billing-cd7456c57-dd4vl'
  metadata:
    creationTimestamp: "2026-12-29T06:05:47Z"
    name: billing-cd7456c57.18f5a45d662a85c1
    namespace: shop
    resourceVersion: "94"
    uid: d21b78f1-cc77-40ae-8c14-a1745705dd0a
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T06:06:09Z"
  involvedObject:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: billing-cd7456c57
    namespace: shop
    resourceVersion: "123"
    uid: ce5139b6-5049-497e-ae3f-1631ace66a12
  kind: Event
  lastTimestamp: "2026-12-29T06:06:09Z"
  message: 'Created pod: billing-cd7456c57-tgdg6'
  metadata:
    creationTimestamp: "2026-12-29T06:06:09Z"
    name: billing-cd7456c57.18f5a4628a62e45f
    namespace: shop
    resourceVersion: "128"
    uid: d1dee9a3-1477-40b1-bfe8-8b436a464b4d
  reason: SuccessfulCreate
  reportingComponent: replicaset-controller
  reportingInstance: ""
  source:
    component: replicaset-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T06:05:41Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: billing
    namespace: shop
    resourceVersion: "70"
    uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
  kind: Event
  lastTimestamp: "2026-12-29T06:05:41Z"
  message: Scaled up replica set billing-7fbf5c5cb from 0 to 1
  metadata:
    creationTimestamp: "2026-12-29T06:05:41Z"
    name: billing.18f5a45c06c98889
    namespace: shop
    resourceVersion: "75"
    uid: 5f8cbfe4-f32f-4238-8fff-fd5efad32881
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T06:05:46Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: billing
    namespace: shop
    resourceVersion: "88"
    uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
  kind: Event
  lastTimestamp: "2026-12-29T06:05:46Z"
  message: Scaled up replica set billing-cd7456c57 from 0 to 1
  metadata:
    creationTimestamp: "2026-12-29T06:05:46Z"
    name: billing.18f5a45d4142388c
    namespace: shop
    resourceVersion: "90"
    uid: 21247213-35b6-4e4f-ac47-73a3ce71408f
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T06:06:02Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: billing
    namespace: shop
    resourceVersion: "103"
    uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
  kind: Event
  lastTimestamp: "2026-12-29T06:06:02Z"
  message: Scaled down replica set billing-7fbf5c5cb from 1 to 0
  metadata:
    creationTimestamp: "2026-12-29T06:06:02Z"
    name: billing.18f5a460e906f90e
    namespace: shop
    resourceVersion: "109"
    uid: ba56ae33-8622-4d6f-bad8-402e0927a919
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T06:06:09Z"
  involvedObject:
    apiVersion: apps/v1
    kind: Deployment
    name: billing
    namespace: shop
    resourceVersion: "122"
    uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
  kind: Event
  lastTimestamp: "2026-12-29T06:06:09Z"
  message: Scaled up replica set billing-cd7456c57 from 1 to 2
  metadata:
    creationTimestamp: "2026-12-29T06:06:09Z"
    name: billing.18f5a462897d6244
    namespace: shop
    resourceVersion: "124"
    uid: 0e61b142-4fe6-41d3-a460-77673650bd0f
  reason: ScalingReplicaSet
  reportingComponent: deployment-controller
  reportingInstance: ""
  source:
    component: deployment-controller
  type: Normal
- apiVersion: v1
  count: 6
  eventTime: null
  firstTimestamp: "2026-12-29T06:05:56Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: billing-cd7456c57-dd4vl
    namespace: shop
    uid: 5945cef4-e199-43d0-9955-dc76e8a98c82
  kind: Event
  lastTimestamp: "2026-12-29T06:06:03Z"
  message: 'Liveness probe failed: HTTP probe failed with statuscode: 503'
  metadata:
    creationTimestamp: "2026-12-29T06:06:04Z"
    name: e1
    namespace: shop
    resourceVersion: "118"
    uid: 084de358-d013-447c-8b6b-3e6dd92b0234
  reason: Unhealthy
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
  type: Warning
- apiVersion: v1
  count: 2
  eventTime: null
  firstTimestamp: "2026-12-29T06:05:58Z"
  involvedObject:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: billing-cd7456c57-dd4vl
    namespace: shop
    uid: 5945cef4-e199-43d0-9955-dc76e8a98c82
  kind: Event
  lastTimestamp: "2026-12-29T06:06:03Z"
  message: Container app failed liveness probe, will be restarted
  metadata:
    creationTimestamp: "2026-12-29T06:06:04Z"
    name: e2
    namespace: shop
    resourceVersion: "119"
    uid: 66b8c451-5441-4afb-a6dc-cdeeff7aab24
  reason: Killing
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: kubelet
  type: Normal
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-29T06:06:03Z"
  involvedObject:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    name: billing-cpu
    namespace: shop
    uid: 48118b07-5ffd-4867-92bd-cdc1e0642a3e
  kind: Event
  lastTimestamp: "2026-12-29T06:06:03Z"
  message: 'New size: 2; reason: cpu resource utilization (percentage of request)
    above target'
  metadata:
    creationTimestamp: "2026-12-29T06:06:04Z"
    name: e3
    namespace: shop
    resourceVersion: "120"
    uid: 9154ec06-1219-4f4d-9339-e1652ca5f116
  reason: SuccessfulRescale
  reportingComponent: ""
  reportingInstance: ""
  source:
    component: horizontal-pod-autoscaler
  type: Normal
- apiVersion: v1
  data:
    dsn: cGx1bS1vcmNoYXJkLTQx
  kind: Secret
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Secret","metadata":{"annotations":{},"name":"billing-db","namespace":"shop"},"stringData":{"dsn":"plum-orchard-41"}}
    creationTimestamp: "2026-12-29T06:05:40Z"
    name: billing-db
    namespace: shop
    resourceVersion: "68"
    uid: a452a756-fab7-4dfe-89cc-05cdf3fc4df7
  type: Opaque
- apiVersion: v1
  data:
    application.yml: |
      ledger: pear-orchard-43

      spring:
        kafka:
          consumer:
            max-poll-interval: 10m
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"application.yml":"ledger: pear-orchard-43\n\nspring:\n  kafka:\n    consumer:\n      max-poll-interval: 10m\n"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"billing","namespace":"shop"}}
    creationTimestamp: "2026-12-29T06:05:40Z"
    name: billing
    namespace: shop
    resourceVersion: "69"
    uid: 02c0f853-7a8a-49c5-81ca-f9cffd3f572b
kind: List
metadata:
  resourceVersion: ""
