# Sinter's image. The context is the folder that holds the distribution archive:
#   docker build --file Containerfile --tag sinter:0.1.0 cli/target
ARG BASE=eclipse-temurin:21-jre

FROM ${BASE} AS unpacked
ADD sinter-*.tar.gz /archive/
RUN mv /archive/sinter-* /opt/sinter

FROM ${BASE}
RUN groupadd --gid 10001 sinter \
  && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /var/lib/sinter sinter \
  && install --directory --owner 10001 --group 10001 /var/lib/sinter
COPY --from=unpacked /opt/sinter /opt/sinter

# A short demo shows which classes to archive. The archive is root's, so no container can change it.
ENV SINTER_CACHE_DIR=/opt/sinter/cache
RUN SINTER_JAVA_OPTS=-Xmx1g /opt/sinter/bin/sinter archive-classes

# It writes to the data folder, and to /tmp, where SQLite and zstd unpack their native libraries.
ENV PATH=/opt/sinter/bin:${PATH}
# On this address the embedded catalog asks for a token: set SINTER_EMBEDDED_TOKEN for engines.
ENV SINTER_BIND=0.0.0.0
ENV SINTER_DATA_DIR=/var/lib/sinter
WORKDIR /var/lib/sinter
# A number, since Kubernetes cannot tell from a name that the user is not root.
USER 10001:10001
EXPOSE 8181 8182
ENTRYPOINT ["/opt/sinter/bin/sinter"]
CMD ["serve"]
