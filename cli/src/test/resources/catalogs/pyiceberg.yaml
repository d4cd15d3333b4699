default-catalog: lake
catalog:
  scratch:
    uri: sqlite:///scratch.db
  lake:
    uri: https://polaris.example.com/api/catalog
    warehouse: analytics  # not the bucket
    credential: robot:0123=hunter2
    scope: "PRINCIPAL_ROLE:ALL"
    oauth2-server-uri: https://login.example.com/token
    py-io-impl: pyiceberg.io.pyarrow.PyArrowFileIO
    s3.endpoint: http://minio:9000
    s3.region: eu-west-1
    s3.access-key-id: 007
    s3.secret-access-key: hunter2/hunter2
    s3.connect-timeout: 20
