# From the unpacked archive: docker build --file deploy/Dockerfile .
# The base's glibc must be no older than that of the machine which built the binary.
FROM debian:stable-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists
COPY pin-engagement /usr/local/bin/
USER 65534
ENV PIN_LISTEN=0.0.0.0:8080 PIN_ADMIN_LISTEN=0.0.0.0:9464 PIN_LOG_FORMAT=json
EXPOSE 8080 9464
ENTRYPOINT ["pin-engagement"]
CMD ["serve"]
