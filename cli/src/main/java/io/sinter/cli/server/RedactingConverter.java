package io.sinter.cli.server;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.pattern.CompositeConverter;
import io.sinter.engine.internal.storage.Redaction;

/** Takes secrets out of the log, where stack traces and libraries would put them. */
public final class RedactingConverter extends CompositeConverter<ILoggingEvent> {
  @Override
  protected String transform(ILoggingEvent event, String text) {
    return Redaction.redact(text);
  }
}
