apiVersion: v1
items:
- apiVersion: events.k8s.io/v1
  deprecatedCount: 1
  deprecatedFirstTimestamp: "2026-12-29T06:05:41Z"
  deprecatedLastTimestamp: "2026-12-29T06:05:41Z"
  deprecatedSource:
    component: statefulset-controller
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:05:41Z"
    name: audit.18f5a45c0e812463
    namespace: shop
    resourceVersion: "78"
    uid: 98fa5777-df72-47e5-8869-8868e84f8237
  note: create Pod audit-0 in StatefulSet audit successful
  reason: SuccessfulCreate
  regarding:
    apiVersion: apps/v1
    kind: StatefulSet
    name: audit
    namespace: shop
    resourceVersion: "71"
    uid: 97a62058-0c45-47e4-9c50-ccdf01f7ee54
  reportingController: statefulset-controller
  type: Normal
- apiVersion: events.k8s.io/v1
  deprecatedCount: 1
  deprecatedFirstTimestamp: "2026-12-29T06:05:41Z"
  deprecatedLastTimestamp: "2026-12-29T06:05:41Z"
  deprecatedSource:
    component: replicaset-controller
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:05:41Z"
    name: billing-7fbf5c5cb.18f5a45c0fdef155
    namespace: shop
    resourceVersion: "79"
    uid: 05c25bc0-7747-4075-ae38-2dee07e44789
  note: 'Created pod: billing-7fbf5c5cb-j4lrr'
  reason: SuccessfulCreate
  regarding:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: billing-7fbf5c5cb
    namespace: shop
    resourceVersion: "72"
    uid: d38835d9-69b2-4481-b8b9-60c8b0b892a3
  reportingController: replicaset-controller
  type: Normal
- apiVersion: events.k8s.io/v1
  deprecatedCount: 1
  deprecatedFirstTimestamp: "2026-12-29T06:06:02Z"
  deprecatedLastTimestamp: "2026-12-29T06:06:02Z"
  deprecatedSource:
    component: replicaset-controller
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:06:02Z"
    name: billing-7fbf5c5cb.18f5a460f1a557c2
    namespace: shop
    resourceVersion: "114"
    uid: 243e9726-62b4-4f26-a88b-773c7b17264e
  note: 'Deleted pod: billing-7fbf5c5cb-j4lrr'
  reason: SuccessfulDelete
  regarding:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: billing-7fbf5c5cb
    namespace: shop
    resourceVersion: "107"
    uid: d38835d9-69b2-4481-b8b9-60c8b0b892a3
  reportingController: replicaset-controller
  type: Normal
- apiVersion: events.k8s.io/v1
  deprecatedCount: 1
  deprecatedFirstTimestamp: "2026-12-29T06:05:47Z"
  deprecatedLastTimestamp: "2026-12-29T06:05:47Z"
  deprecatedSource:
    component: replicaset-controller
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:05:47Z"
    name: billing-cd7456c57.18f5a45d662a85c1
    namespace: shop
    resourceVersion: "94"
    uid: d21b78f1-cc77-40ae-8c14-a1745705dd0a
  note: 'Created pod: billing-cd7456c57-dd4vl'
  reason: SuccessfulCreate
  regarding:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: billing-cd7456c57
    namespace: shop
    resourceVersion: "89"
    uid: ce5139b6-5049-497e-ae3f-1631ace66a12
  reportingController: replicaset-controller
  type: Normal
- apiVersion: events.k8s.io/v1
  deprecatedCount: 1
  deprecatedFirstTimestamp: "2026-12-29T06:06:09Z"
  deprecatedLastTimestamp: "2026-12-29T06:06:09Z"
  deprecatedSource:
    component: replicaset-controller
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:06:09Z"
    name: billing-cd7456c57.18f5a4628a62e45f
    namespace: shop
    resourceVersion: "128"
    uid: d1dee9a3-1477-40b1-bfe8-8b436a464b4d
  note: 'Created pod: billing-cd7456c57-tgdg6'
  reason: SuccessfulCreate
  regarding:
    apiVersion: apps/v1
    kind: ReplicaSet
    name: billing-cd7456c57
    namespace: shop
    resourceVersion: "123"
    uid: ce5139b6-5049-497e-ae3f-1631ace66a12
  reportingController: replicaset-controller
  type: Normal
- apiVersion: events.k8s.io/v1
  deprecatedCount: 1
  deprecatedFirstTimestamp: "2026-12-29T06:05:41Z"
  deprecatedLastTimestamp: "2026-12-29T06:05:41Z"
  deprecatedSource:
    component: deployment-controller
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:05:41Z"
    name: billing.18f5a45c06c98889
    namespace: shop
    resourceVersion: "75"
    uid: 5f8cbfe4-f32f-4238-8fff-fd5efad32881
  note: Scaled up replica set billing-7fbf5c5cb from 0 to 1
  reason: ScalingReplicaSet
  regarding:
    apiVersion: apps/v1
    kind: Deployment
    name: billing
    namespace: shop
    resourceVersion: "70"
    uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
  reportingController: deployment-controller
  type: Normal
- apiVersion: events.k8s.io/v1
  deprecatedCount: 1
  deprecatedFirstTimestamp: "2026-12-29T06:05:46Z"
  deprecatedLastTimestamp: "2026-12-29T06:05:46Z"
  deprecatedSource:
    component: deployment-controller
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:05:46Z"
    name: billing.18f5a45d4142388c
    namespace: shop
    resourceVersion: "90"
    uid: 21247213-35b6-4e4f-ac47-73a3ce71408f
  note: Scaled up replica set billing-cd7456c57 from 0 to 1
  reason: ScalingReplicaSet
  regarding:
    apiVersion: apps/v1
    kind: Deployment
    name: billing
    namespace: shop
    resourceVersion: "88"
    uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
  reportingController: deployment-controller
  type: Normal
- apiVersion: events.k8s.io/v1
  deprecatedCount: 1
  deprecatedFirstTimestamp: "2026-12-29T06:06:02Z"
  deprecatedLastTimestamp: "2026-12-29T06:06:02Z"
  deprecatedSource:
    component: deployment-controller
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:06:02Z"
    name: billing.18f5a460e906f90e
    namespace: shop
    resourceVersion: "109"
    uid: ba56ae33-8622-4d6f-bad8-402e0927a919
  note: Scaled down replica set billing-7fbf5c5cb from 1 to 0
  reason: ScalingReplicaSet
  regarding:
    apiVersion: apps/v1
    kind: Deployment
    name: billing
    namespace: shop
    resourceVersion: "103"
    uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
  reportingController: deployment-controller
  type: Normal
- apiVersion: events.k8s.io/v1
  deprecatedCount: 1
  deprecatedFirstTimestamp: "2026-12-29T06:06:09Z"
  deprecatedLastTimestamp: "2026-12-29T06:06:09Z"
  deprecatedSource:
    component: deployment-controller
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:06:09Z"
    name: billing.18f5a462897d6244
    namespace: shop
    resourceVersion: "124"
    uid: 0e61b142-4fe6-41d3-a460-77673650bd0f
  note: Scaled up replica set billing-cd7456c57 from 1 to 2
  reason: ScalingReplicaSet
  regarding:
    apiVersion: apps/v1
    kind: Deployment
    name: billing
    namespace: shop
    resourceVersion: "122"
    uid: a50b7c04-16b6-4baa-bc3d-39ac30db59ac
  reportingController: deployment-controller
  type: Normal
- apiVersion: events.k8s.io/v1
  deprecatedCount: 6
  deprecatedFirstTimestamp: "2026-12-29T06:05:56Z"
  deprecatedLastTimestamp: "2026-12-29T06:06:03Z"
  deprecatedSource:
    component: kubelet
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:06:04Z"
    name: e1
    namespace: shop
    resourceVersion: "118"
    uid: 084de358-d013-447c-8b6b-3e6dd92b0234
  note: 'Liveness probe failed: HTTP probe failed with statuscode: 503'
  reason: Unhealthy
  regarding:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: billing-cd7456c57-dd4vl
    namespace: shop
    uid: 5945cef4-e199-43d0-9955-dc76e8a98c82
  type: Warning
- apiVersion: events.k8s.io/v1
  deprecatedCount: 2
  deprecatedFirstTimestamp: "2026-12-29T06:05:58Z"
  deprecatedLastTimestamp: "2026-12-29T06:06:03Z"
  deprecatedSource:
    component: kubelet
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:06:04Z"
    name: e2
    namespace: shop
    resourceVersion: "119"
    uid: 66b8c451-5441-4afb-a6dc-cdeeff7aab24
  note: Container app failed liveness probe, will be restarted
  reason: Killing
  regarding:
    apiVersion: v1
    fieldPath: spec.containers{app}
    kind: Pod
    name: billing-cd7456c57-dd4vl
    namespace: shop
    uid: 5945cef4-e199-43d0-9955-dc76e8a98c82
  type: Normal
- apiVersion: events.k8s.io/v1
  deprecatedCount: 1
  deprecatedFirstTimestamp: "2026-12-29T06:06:03Z"
  deprecatedLastTimestamp: "2026-12-29T06:06:03Z"
  deprecatedSource:
    component: horizontal-pod-autoscaler
  eventTime: null
  kind: Event
  metadata:
    creationTimestamp: "2026-12-29T06:06:04Z"
    name: e3
    namespace: shop
    resourceVersion: "120"
    uid: 9154ec06-1219-4f4d-9339-e1652ca5f116
  note: 'New size: 2; reason: cpu resource utilization (percentage of request) above
    target'
  reason: SuccessfulRescale
  regarding:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    name: billing-cpu
    namespace: shop
    uid: 48118b07-5ffd-4867-92bd-cdc1e0642a3e
  type: Normal
kind: List
metadata:
  resourceVersion: ""
