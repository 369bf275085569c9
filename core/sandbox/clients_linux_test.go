package sandbox

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/vtcode-go/vtcode/core/internal/testing/testenv"
)

func tarball(files map[string]string) string {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for name, text := range files {
		_ = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))})
		_, _ = io.WriteString(archive, text)
	}
	archive.Close()
	compressed.Close()
	return out.String()
}

func zipped(files map[string]string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range files {
		file, _ := archive.Create(name)
		_, _ = io.WriteString(file, text)
	}
	archive.Close()
	return out.String()
}

// registry returns, by path, the files of one package called dep for each client.
func registry() map[string]string {
	const wheel = "dep-1.0-py3-none-any.whl"
	crate := tarball(map[string]string{"dep-1.0.0/Cargo.toml": "[package]\nname='dep'\nversion='1.0.0'\n", "dep-1.0.0/src/lib.rs": ""})
	return map[string]string{
		"/dep":     `{"name":"dep","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"dep","version":"1.0.0","dist":{"tarball":"http://registry.test/dep.tgz"}}}}`,
		"/dep.tgz": tarball(map[string]string{"package/package.json": `{"name":"dep","version":"1.0.0"}`}),

		"/simple/dep/": `<!DOCTYPE html><html><body><a href="/` + wheel + `">` + wheel + `</a></body></html>`,
		"/" + wheel: zipped(map[string]string{
			"dep.py": "", "dep-1.0.dist-info/RECORD": "dep.py,,\n", "dep-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: dep\nVersion: 1.0\n",
			"dep-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		}),

		"/example.test/dep/@v/v1.0.0.info": `{"Version":"v1.0.0"}`,
		"/example.test/dep/@v/v1.0.0.mod":  "module example.test/dep\n",
		"/example.test/dep/@v/v1.0.0.zip":  zipped(map[string]string{"example.test/dep@v1.0.0/go.mod": "module example.test/dep\n"}),

		"/config.json":               `{"dl":"http://registry.test/crates"}`,
		"/3/d/dep":                   fmt.Sprintf(`{"name":"dep","vers":"1.0.0","deps":[],"features":{},"cksum":"%x"}`, sha256.Sum256([]byte(crate))),
		"/crates/dep/1.0.0/download": crate,

		"/g/dep/1/dep-1.pom": "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>dep</artifactId><version>1</version><packaging>pom</packaging></project>",
	}
}

// The mock stands where the user's own proxy would, so no name is ever looked up.
func TestClientsInstallFromTheAllowedRegistryAlone(t *testing.T) {
	files := registry()
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "registry.test" {
			t.Errorf("%s was reached", r.Host)
		}
		if file, ok := files[r.URL.Path]; ok {
			_, _ = io.WriteString(w, file)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(mock.Close)
	for _, c := range []struct{ program, install, installed string }{
		{"npm", `echo {} >package.json; npm install --no-audit --registry $URL dep`, "node_modules/dep/package.json"},
		// By its real path, since pyenv's stand-in goes on to write to its own folder.
		{"python3", `$(python3 -c 'import sys; print(sys.executable)') -m pip install --target lib --trusted-host ${URL#*//} --index-url $URL/simple dep`, "lib/dep.py"},
		{"uv", `uv pip install --target lib --default-index $URL/simple dep`, "lib/dep.py"},
		{"go", `GOPROXY=$URL GOSUMDB=off go mod download -modcacherw example.test/dep@v1.0.0`, "~/go/pkg/mod/example.test/dep@v1.0.0/go.mod"},
		{"cargo", `mkdir -p src; touch src/lib.rs; printf '[package]\nname="m"\n[dependencies]\ndep={version="1",registry="mock"}' >Cargo.toml
			CARGO_NET_RETRY=0 CARGO_REGISTRIES_MOCK_INDEX=sparse+$URL/ cargo fetch`, "~/.cargo/registry/cache/*/dep-1.0.0.crate"},
		{"mvn", `echo "<settings><mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>$URL</url></mirror></mirrors></settings>" >settings.xml
			echo '<project><modelVersion>4.0.0</modelVersion><parent><groupId>g</groupId><artifactId>dep</artifactId><version>1</version></parent><artifactId>m</artifactId></project>' >pom.xml
			mvn -B -U -s settings.xml -Dmaven.repo.local=$HOME/.m2/repository validate`, "~/.m2/repository/g/dep/1/dep-1.pom"},
	} {
		t.Run(c.program, func(t *testing.T) {
			t.Parallel()
			testenv.StrictProgram(t, c.program)
			s := newScratch(t)
			s.Env = append(s.Env, "http_proxy="+mock.URL, "https_proxy="+mock.URL)
			if c.program == "cargo" {
				s.Env[1] = "PATH=" + rustFolder() + "/bin:" + os.Getenv("PATH")
			}
			s.needNetwork(&listGate{patterns: []string{"registry.test"}})
			if output, exit := s.run("URL=http://other.test\n" + c.install); exit.Code == 0 || !strings.Contains(exit.Note, "--allow-host other.test.") {
				t.Errorf("the other registry gave %+v\n%s", exit, output)
			}
			s.works("URL=http://registry.test\n" + c.install)
			s.host("ls " + c.installed)
		})
	}
}
