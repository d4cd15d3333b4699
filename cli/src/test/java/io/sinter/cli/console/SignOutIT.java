package io.sinter.cli.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Page;
import io.sinter.proxy.console.Console;
import org.junit.jupiter.api.Test;

/** Several tabs of one browser, which share what "Stay signed in" stores. */
class SignOutIT extends ConsoleFixture {
  @Test
  void signOutEndsEveryTabThatStayedSignedIn() {
    staySignedIn();
    try (ConsoleTab plain = another(server.adminUri() + "/");
        ConsoleTab linked = another(Console.link(server.adminUri(), server.adminToken()))) {
      assertThat(plain.button("Sign out")).isVisible();
      assertThat(linked.button("Sign out")).isVisible();
      tab.page.reload();
      tab.button("Sign out").click();

      for (ConsoleTab other : new ConsoleTab[] {plain, linked}) {
        assertThat(other.field("Token")).isVisible();
        other.page.reload();
        assertThat(other.field("Token")).isVisible();
      }
    }
  }

  @Test
  void signOutEndsATabThatSignedInEarlierAndIsOnAnotherPage() {
    tab.visit("/");
    try (ConsoleTab early = another(Console.link(server.adminUri(), server.adminToken()))) {
      assertThat(early.button("Sign out")).isVisible();
      staySignedIn();
      early.page.navigate("about:blank");

      tab.button("Sign out").click();

      early.page.goBack();
      assertThat(early.field("Token")).isVisible();
    }
  }

  @Test
  void linkWithAWrongTokenSignsNoOtherTabOut() {
    staySignedIn();
    try (ConsoleTab other = another(Console.link(server.adminUri(), "wrong"))) {
      assertThat(other.noteOf("Token")).hasText("The server does not know this token.");
    }
    tab.page.reload();
    assertThat(tab.button("Sign out")).isVisible();
  }

  private void staySignedIn() {
    tab.visit("/");
    tab.field("Token").fill(server.adminToken());
    tab.field("Stay signed in on this device").check();
    tab.button("Sign in").click();
    assertThat(tab.button("Sign out")).isVisible();
  }

  private ConsoleTab another(String url) {
    Page page =
        tab.page
            .context()
            .waitForPage(() -> tab.page.evaluate("url => open(url, '_blank', 'noopener')", url));
    return new ConsoleTab(page, server.adminUri());
  }
}
